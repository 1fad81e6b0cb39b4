import { Repository } from './git';
import type * as Walk from './walk';

export interface ListedFile {
  /** The id of its content, where git vouches that the file is as the index has it. */
  blob?: string;
  /** The id of its content, where a sparse checkout may keep it off the disk. */
  sparseBlob?: string;
}

const INDEX_RECORD = /^(\w) (\d+) (\w+) (\d)\t/;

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
  const args = [
    'ls-files',
    '-z',
    '-v',
    '--stage',
    '--modified',
    '--others',
    '--exclude-standard',
    '--exclude=node_modules/',
  ];
  const { ok, stdout } = repository.attempt([...args, ...repository.pathspec]);
  if (!ok) return undefined;
  const files = new Map<string, ListedFile>();
  for (const record of stdout.toString().split('\0').slice(0, -1)) {
    const [head = '? ', tag, mode, blob, stage] = INDEX_RECORD.exec(record) ?? [];
    // A modified file is listed a second time, as C. A lower-case tag means that git was told not to look.
    const id = isRegularFile(mode) && stage === '0' ? blob : undefined;
    const file = tag === 'H' ? { blob: id } : tag?.toUpperCase() === 'S' ? { sparseBlob: id } : {};
    files.set(record.slice(head.length + repository.prefix.length), file);
  }
  return files;
}
