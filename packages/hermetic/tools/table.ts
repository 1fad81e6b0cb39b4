// Tools that keep what they need in the home, and still work in a box. None of them gets the user's credentials.
import { realFs } from '../../io';
import { PLATFORM } from '../builtins';
import { realHome } from '../folders/files';
import { pathsOf, read, type Context } from '../layers/context';
import type { Overlay } from '../types';
import { forDocker } from './docker';
import { forAsdf, forMise, forNvm } from './version-managers';

interface Tool {
  /** It leads to what the tool has installed. A box passes it on, or else sets it to the usual folder, if that exists. */
  variable: string;
  /** The usual folder, from the home or from an XDG variable, and where other systems have it. */
  folder?: string;
  darwin?: string;
  win32?: string;
  /** Writes the user's choices into a box's folder, and gives further variables. `value` is that of `variable`. */
  prepare?(root: string, parent: Overlay, value: string | undefined): Overlay;
}

const TOOLS: Tool[] = [
  { variable: 'RUSTUP_HOME', folder: '.rustup' },
  { variable: 'VOLTA_HOME', folder: '.volta', win32: 'AppData/Local/Volta' },
  { variable: 'NVM_DIR', folder: '.nvm', prepare: forNvm },
  { variable: 'NODENV_ROOT', folder: '.nodenv' },
  { variable: 'PYENV_ROOT', folder: '.pyenv' },
  { variable: 'RBENV_ROOT', folder: '.rbenv' },
  { variable: 'PROTO_HOME', folder: '.proto' },
  { variable: 'ASDF_DIR' },
  { variable: 'ASDF_DATA_DIR', folder: '.asdf', prepare: forAsdf },
  { variable: 'MISE_DATA_DIR', folder: 'XDG_DATA_HOME/mise', win32: 'AppData/Local/mise', prepare: forMise },
  { variable: 'GOROOT' },
  { variable: 'DOTNET_ROOT' },
  {
    variable: 'PLAYWRIGHT_BROWSERS_PATH',
    folder: 'XDG_CACHE_HOME/ms-playwright',
    darwin: 'Library/Caches/ms-playwright',
    win32: 'AppData/Local/ms-playwright',
  },
  { variable: 'PUPPETEER_CACHE_DIR', folder: '.cache/puppeteer' },
  { variable: 'PUPPETEER_EXECUTABLE_PATH' },
  { variable: 'DOCKER_HOST', prepare: forDocker },
];

const XDG_DEFAULTS: Overlay = { XDG_DATA_HOME: '.local/share', XDG_CACHE_HOME: '.cache' };

export const TOOLCHAIN_NAMES = TOOLS.map(({ variable }) => variable);

/** Writes what the tools need into a box's folder, and gives their variables. */
export function prepareTools(root: string, parent: Overlay): Overlay {
  const found = findToolchains({ platform: PLATFORM, parent }, realHome(parent), realFs.existsSync);
  const prepared = TOOLS.map(({ variable, prepare }) => prepare?.(root, parent, parent[variable] ?? found[variable]));
  return Object.assign(found, ...prepared) as Overlay;
}

/** The usual folders that exist. */
export function findToolchains(
  context: Pick<Context, 'platform' | 'parent'>,
  home: string,
  exists: (path: string) => boolean,
): Overlay {
  const { platform } = context;
  const { join } = pathsOf(platform);
  const found: Overlay = {};
  for (const tool of TOOLS) {
    const folder = ((platform === 'darwin' || platform === 'win32') && tool[platform]) || tool.folder;
    if (folder === undefined) continue;
    const [first = '', ...rest] = folder.split('/');
    const moved = first in XDG_DEFAULTS && read(context, first);
    const path = join(moved || join(home, XDG_DEFAULTS[first] ?? first), ...rest);
    if (exists(path)) found[tool.variable] = path;
  }
  return found;
}
