import type { PlatformPath } from 'node:path';
import { realPaths } from '../../io';
import type { Overlay } from '../types';

/** All that the layers know. They are pure functions of it, so every platform's can be tested on any. */
export interface Context {
  platform: NodeJS.Platform;
  parent: Overlay;
  user: string | undefined;
  /** Whether this process runs under Yarn's Plug'n'Play loader. */
  usesPnp: boolean;
  /** The folder that holds the box's home and temp folder. */
  root: string;
  /** Goes first on PATH. */
  nodeFolder: string | undefined;
  cacheRoot: string;
  /** Holds the folders in which tools keep both settings and caches. Only the caches in them are shared. */
  toolHomes?: string;
  /** Variables found when the box was made. */
  toolchainDefaults: Overlay;
  /** What keeps a package manager from changing the project's own install. */
  projectInstall?: Overlay;
  registry: Overlay;
  /** What the project has set in `process.env`, if the policy forwards that. */
  changes?: Overlay;
  /** The folder of stand-ins for denied programs. */
  shadows?: string;
  /** The temp folder outside any box. */
  systemTemp: string;
  ids: readonly string[];
}

const [WINDOWS_PATHS, POSIX_PATHS] = [{ ...realPaths.win32 }, { ...realPaths.posix }];

export function pathsOf(platform: NodeJS.Platform): PlatformPath {
  return platform === 'win32' ? WINDOWS_PATHS : POSIX_PATHS;
}

/** Names fold case on Windows. */
export function read({ platform, parent }: Pick<Context, 'platform' | 'parent'>, name: string): string | undefined {
  if (platform !== 'win32') return parent[name];
  const spelling = Object.keys(parent).findLast((key) => key.toUpperCase() === name.toUpperCase());
  return spelling && parent[spelling];
}

export function inherit(context: Pick<Context, 'platform' | 'parent'>, names: readonly string[]): Overlay {
  const found: Overlay = {};
  for (const name of names) {
    const value = read(context, name);
    if (value !== undefined) found[name] = value;
  }
  return found;
}
