import { InputError } from '../../packages/errors';
import type { Repository } from '../../packages/files/git';
import { isRegularFile } from '../../packages/files/list-files';
import { readBlobs } from './blobs';
import type { Snapshot } from './snapshot';

/** What is staged. Inside a hook, GIT_INDEX_FILE makes that what is about to be committed. */
export function index(repository: Repository): Snapshot {
  const blobs = new Map<string, string>();
  for (const record of repository.records(['ls-files', '-z', '--stage', ...repository.pathspec])) {
    const { fields, path } = split(repository, record);
    const [mode, blob = '', stage] = fields;
    if (stage !== '0')
      throw new InputError(`${path} has an unresolved conflict.`, 'Resolve it and `git add` it first.');
    if (isRegularFile(mode)) blobs.set(path, blob);
  }
  return snapshotOf(repository, blobs);
}

export function commit(repository: Repository, id: string): Snapshot {
  const blobs = new Map<string, string>();
  for (const record of repository.records(['ls-tree', '-r', '-z', id, ...repository.pathspec])) {
    const { fields, path } = split(repository, record);
    const [mode, , blob = ''] = fields;
    if (isRegularFile(mode)) blobs.set(path, blob);
  }
  return snapshotOf(repository, blobs);
}

function split({ prefix }: Repository, record: string): { fields: string[]; path: string } {
  const tab = record.indexOf('\t');
  return { fields: record.slice(0, tab).split(' '), path: record.slice(tab + 1 + prefix.length) };
}

function snapshotOf(repository: Repository, blobs: Map<string, string>): Snapshot {
  return {
    paths: [...blobs.keys()],
    blobOf: (path) => blobs.get(path),
    read: (paths) =>
      readBlobs(
        repository,
        paths.flatMap((path): [string, string][] => (blobs.has(path) ? [[path, blobs.get(path) ?? '']] : [])),
      ),
  };
}
