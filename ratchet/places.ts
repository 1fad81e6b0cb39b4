import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { CONFIG_FILE } from '../packages/config/config';
import { fixtureFoldersOn } from '../packages/config/default-scope';
import { defaultRootOf, nestedRootsIn, projectRootOf } from '../packages/config/root';
import { InputError } from '../packages/errors';
import { isOutside, relativePath } from '../packages/files/disk';
import { listFiles } from '../packages/files/list-files';

/** Symbolic links in the folders are resolved, so that a path compares with the project root. */
export function realPath(cwd: string, path: string): string {
  const absolute = resolve(cwd, path);
  if (existsSync(absolute)) return realpathSync.native(absolute);
  return dirname(absolute) === absolute ? absolute : join(realPath(cwd, dirname(absolute)), basename(absolute));
}

/**
 * The projects that a command acts on: the one around the working folder, or else those below it, and those that own
 * the named files. With no config anywhere, it is the enclosing package.
 */
export function projectRoots(cwd: string, files: readonly string[] = [], more: string[] = []): string[] {
  const around = projectRootOf(cwd);
  const owners = [...new Set(files.map((file) => dirname(file)))].flatMap((folder) => projectRootOf(folder) ?? []);
  const isLoose = (root: string): boolean => fixtureFoldersOn(`${relativePath(cwd, root)}/`).length === 0;
  const roots = [...new Set([...(around === undefined ? rootsBelow(cwd) : [around]), ...owners, ...more])].filter(
    (root) => root === around || isLoose(root),
  );
  const named = roots.filter((root) => files.some((file) => overlaps(root, file)));
  if (named.length > 0) return named;
  return around !== undefined ? [around] : roots.length > 0 ? roots : [defaultRootOf(cwd)];
}

export function assertFilesExist(cwd: string, files: readonly string[]): void {
  const missing = files.find((file) => !file.includes('*') && !existsSync(file));
  if (missing !== undefined) throw new InputError(`There is no ${relativePath(cwd, missing)}.`, 'Check the path.');
}

function rootsBelow(cwd: string): string[] {
  const files = listFiles(cwd);
  const isThere = (config: string): boolean => files.get(config)?.isSparse || existsSync(join(cwd, config));
  return nestedRootsIn(files.keys())
    .filter((folder) => isThere(`${folder}/${CONFIG_FILE}`))
    .sort()
    .map((folder) => join(cwd, folder));
}

function overlaps(a: string, b: string): boolean {
  return !isOutside(relativePath(a, b)) || !isOutside(relativePath(b, a));
}
