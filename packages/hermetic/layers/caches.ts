import type { Overlay } from '../types';
import { pathsOf, type Context } from './context';

const FOLDERS = Object.entries({
  npm_config_cache: 'npm',
  PNPM_HOME: 'pnpm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  COREPACK_HOME: 'corepack',
  BUN_INSTALL_CACHE_DIR: 'bun',
  DENO_DIR: 'deno',
  GOPATH: 'go',
  GOMODCACHE: 'go-modules',
  GOCACHE: 'go-build',
  CARGO_HOME: 'cargo',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  GEM_SPEC_CACHE: 'gem',
  BUNDLE_USER_HOME: 'bundler',
  COMPOSER_HOME: 'composer',
  COMPOSER_CACHE_DIR: 'composer-cache',
  NUGET_PACKAGES: 'nuget',
  NUGET_HTTP_CACHE_PATH: 'nuget-http',
  GRADLE_USER_HOME: 'gradle',
});

/** Each of these would beat a folder that the caller chose through the variable beside it. */
const YIELDS_TO: Overlay = {
  GOMODCACHE: 'GOPATH',
  COMPOSER_CACHE_DIR: 'COMPOSER_HOME',
  YARN_CACHE_FOLDER: 'YARN_GLOBAL_FOLDER',
};

export function caches(
  { platform, cacheRoot }: Pick<Context, 'platform' | 'cacheRoot'>,
  chosen: Overlay = {},
): Overlay {
  const { sep } = pathsOf(platform);
  const found: Overlay = {};
  for (const [name, folder] of FOLDERS) {
    if (chosen[YIELDS_TO[name] ?? ''] === undefined) found[name] = cacheRoot + sep + folder;
  }
  return found;
}
