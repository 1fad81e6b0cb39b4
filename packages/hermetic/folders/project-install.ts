// A package manager that finds its store or cache moved replaces the project's install. So it is pointed to the same one.
import { realFs as fs, realPaths } from '../../io';
import type { Overlay } from '../types';
import { projectFolders, readText, realHome, writeText } from './files';

const { dirname, join } = realPaths;

/** Each test process pays for this search. */
const MOST_FOLDERS = 150;

/** Writes what that needs into a box's home, and gives the variables. A box with cold caches keeps its empty store. */
export function protectProjectInstall(home: string, isCold: boolean, parent: Overlay): Overlay {
  const folders = projectFolders().filter((folder) => fs.existsSync(join(folder, 'package.json')));
  const textOf = (name: string): string => folders.map((folder) => readText(join(folder, name))).join('\n');
  const variables: Overlay = {};
  // Outside a workspace pnpm 10 reads only this name. npm 11 warns of it, so it is set only where it is needed.
  if (projectFolders().some((folder) => readText(join(folder, '.npmrc')).includes('verify-deps-before-run')))
    variables.npm_config_verify_deps_before_run = 'false';

  const store = isCold ? undefined : pnpmStoreOf(folders);
  if (store) {
    variables.pnpm_config_store_dir = store;
    // pnpm 10 does not read that variable.
    writeText(join(home, '.config/pnpm/rc'), `store-dir=${variables.pnpm_config_store_dir}\n`);
  }

  if (folders.some((folder) => ['.pnp.cjs', '.yarnrc.yml'].some((name) => fs.existsSync(join(folder, name))))) {
    variables.YARN_CACHE_FOLDER = undefined;
    // For Yarn 2 and later this folder holds only caches, and .pnp.cjs has paths into it.
    const data = parent.XDG_DATA_HOME ? join(parent.XDG_DATA_HOME, 'yarn') : join(realHome(parent), '.yarn');
    if (!isCold && textOf('.pnp.cjs').includes('berry/cache/'))
      variables.YARN_GLOBAL_FOLDER = parent.YARN_GLOBAL_FOLDER ?? join(data, 'berry');
  }
  return variables;
}

/** The store of the project's install, or else that of an example or a fixture inside it, which a test may install again. */
export function pnpmStoreOf(packageFolders: string[]): string | undefined {
  const queue = [...packageFolders];
  for (const folder of queue) {
    const state = readText(join(folder, 'node_modules/.modules.yaml'));
    const versioned = /^\s*"?storeDir"?: ["']?(.+?)["']?,?\r?$/m.exec(state)?.[1];
    if (versioned) return dirname(versioned.replaceAll('\\\\', '\\'));
    if (queue.length < MOST_FOLDERS) queue.push(...subfoldersOf(folder).slice(0, MOST_FOLDERS));
  }
  return undefined;
}

function subfoldersOf(folder: string): string[] {
  try {
    return fs
      .readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && !/^(?:\.|(?:node_modules|src|lib|dist|build|docs)$)/.test(entry.name))
      .map(({ name }) => join(folder, name));
  } catch {
    return [];
  }
}
