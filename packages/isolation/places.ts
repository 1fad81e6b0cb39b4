import { existsSync, realpathSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { isOutside, relativePath } from '../io';

/** The folder that HOME names, and the account's if that is another. */
export function realHomes(): string[] {
  return realFolders([homedir(), accountHome()]);
}

function accountHome(): string | undefined {
  try {
    return userInfo().homedir;
  } catch {
    // A container's user may have no account.
    return undefined;
  }
}

/** Those that exist, with links resolved. */
export function realFolders(paths: (string | undefined)[]): string[] {
  const real = paths.flatMap((path) => (path && existsSync(path) ? realpathSync(path) : []));
  return [...new Set(real)].filter((path) => path !== '/');
}

export function isIn(folder: string, path: string): boolean {
  return !isOutside(relativePath(folder, path));
}
