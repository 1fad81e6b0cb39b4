import { InputError } from '../../packages/errors';
import type { Repository } from '../../packages/files/git';
import { isRegularFile } from '../../packages/files/list-files';
import { readBlobs } from './blobs';
import type { Snapshot } from './snapshot';

type Blobs = Map<string, string>;

/** What is staged. Inside a hook, GIT_INDEX_FILE makes that what is about to be committed. */
export function index(repository: Repository): Snapshot {
  // MODE BLOB STAGE, a tab, and the path.
  const blobs = list(repository, ['ls-files', '-z', '--stage'], (record, tab, path) => {
    if (record[tab - 1] === '0') return record.slice(7, tab - 2);
    throw new InputError(`${path} has an unresolved conflict.`, 'Resolve it and `git add` it first.');
  });
  return { ...snapshotOf(repository, blobs), indexBlobOf: (path) => blobs.get(path) };
}

/** `known` is a snapshot of the same folder. If it knows the index, git need only say how the commit differs from that. */
export function commit(repository: Repository, id: string, known?: Snapshot): Snapshot {
  // MODE blob BLOB, a tab, and the path.
  if (!known?.indexBlobOf)
    return snapshotOf(
      repository,
      list(repository, ['ls-tree', '-r', '-z', id], (record, tab) => record.slice(12, tab)),
    );
  const blobs: Blobs = new Map();
  for (const path of known.paths) {
    const blob = known.indexBlobOf(path);
    if (blob) blobs.set(path, blob);
  }
  // :OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS, and then the path.
  const records = repository.records([
    'diff-index',
    '--cached',
    '--raw',
    '-z',
    '--no-renames',
    '--no-abbrev',
    id,
    ...repository.pathspec,
  ]);
  for (let at = 0; at < records.length; at += 2) {
    const [mode = '', , blob = ''] = records[at]?.slice(1).split(' ') ?? [];
    const path = records[at + 1]?.slice(repository.prefix.length) ?? '';
    if (isRegularFile(mode)) blobs.set(path, blob);
    else blobs.delete(path);
  }
  return snapshotOf(repository, blobs);
}

function list(
  repository: Repository,
  command: string[],
  blobIn: (record: string, tab: number, path: string) => string,
): Blobs {
  const blobs: Blobs = new Map();
  for (const record of repository.records([...command, ...repository.pathspec])) {
    const tab = record.indexOf('\t');
    const path = record.slice(tab + 1 + repository.prefix.length);
    if (isRegularFile(record)) blobs.set(path, blobIn(record, tab, path));
  }
  return blobs;
}

function snapshotOf(repository: Repository, blobs: Blobs): Snapshot {
  const withBlob = (path: string): [string, string][] => {
    const blob = blobs.get(path);
    return blob === undefined ? [] : [[path, blob]];
  };
  return {
    paths: [...blobs.keys()],
    blobOf: (path) => blobs.get(path),
    read: (paths, onTooLarge) => readBlobs(repository, paths.flatMap(withBlob), onTooLarge),
  };
}
