import { readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, relative, sep } from 'node:path';
import type writeFileAtomic from 'write-file-atomic';
import { errorCode, InputError, messageOf } from '../errors';
import { LIMITS, megabytes } from '../errors/limits';

export function readIfPresent(path: string): Buffer | undefined {
  try {
    if (statSync(path).size > LIMITS.fileBytes) refuseTooLarge(path);
    return readFileSync(path);
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw cannot('read', path, error);
  }
}

export function refuseTooLarge(path: string): never {
  throw new InputError(
    `${path} is over ${megabytes(LIMITS.fileBytes)}, the limit for any file.`,
    'Restore it from git, or make it smaller.',
  );
}

/** The file is either as it was or whole, whenever the process dies. */
export function writeAtomically(path: string, content: string | Buffer): void {
  const { sync } = require('write-file-atomic') as typeof writeFileAtomic;
  try {
    sync(path, content);
  } catch (error) {
    throw cannot('write', path, error);
  }
}

export function cannot(action: 'read' | 'write', path: string, error: unknown): InputError {
  if (error instanceof InputError) return error;
  const cause = errorCode(error) ?? messageOf(error);
  return new InputError(`Cannot ${action} ${path} (${cause}).`, `Check that it is a file that you may ${action}.`);
}

/** The folder itself, then each one above it. */
export function* foldersUpFrom(start: string): Generator<string> {
  for (let folder = start; ; folder = dirname(folder)) {
    yield folder;
    if (dirname(folder) === folder) return;
  }
}

export function relativePath(from: string, to: string): string {
  return relative(from, to).split(sep).join('/');
}

export function isOutside(path: string): boolean {
  return path === '..' || path.startsWith('../') || isAbsolute(path);
}
