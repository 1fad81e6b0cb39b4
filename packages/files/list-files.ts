import type * as Walk from './walk';
import { Repository } from './git';

export interface ListedFile {
  /** The blob that the index holds for it. Absent for an untracked file. */
  blob?: string;
  /** A sparse checkout keeps it off the disk. */
  isSparse?: boolean;
}

const INDEX_RECORD = /^(\w) (\d+) (\w+) \d\t/;

/** The files under a folder that git tracks or would track, with or without git. */
export function listFiles(root: string): Map<string, ListedFile> {
  const repository = Repository.around(root);
  const files = repository && listWithGit(repository);
  // Git lists nothing in a folder that it ignores as a whole.
  if (files?.size) return files;
  const { walk } = require('./walk') as typeof Walk;
  return new Map(walk(root).map((path) => [path, {}]));
}

export function isRegularFile(mode: string | undefined): boolean {
  return mode?.startsWith('100') ?? false;
}

function listWithGit(repository: Repository): Map<string, ListedFile> | undefined {
  const args = ['ls-files', '-z', '-t', '--stage', '--others', '--exclude-standard', '--exclude=node_modules/'];
  const { ok, stdout } = repository.attempt([...args, ...repository.pathspec]);
  if (!ok) return undefined;
  const files = new Map<string, ListedFile>();
  for (const record of stdout.toString().split('\0').slice(0, -1)) {
    const [head = '? ', tag, , blob] = INDEX_RECORD.exec(record) ?? [];
    files.set(record.slice(head.length + repository.prefix.length), { blob, isSparse: tag === 'S' });
  }
  return files;
}
