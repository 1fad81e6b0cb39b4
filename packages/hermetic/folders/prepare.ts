import { realFs as fs, realPaths, realProcess } from '../../io';
import { os, PLATFORM } from '../builtins';
import type { Context } from '../layers/context';
import { prepareTools } from '../tools/table';
import type { Overlay } from '../types';

const { basename, dirname, join } = realPaths;

// A test repository's own identity wins over one in this file. It would not win over GIT_AUTHOR_NAME.
const GITCONFIG = `[user]
\tname = Hermetic Test
\temail = test@example.invalid
[safe]
\tdirectory = *
[advice]
\tdefaultBranchName = false
[gc]
\tauto = 0
[maintenance]
\tauto = false
`;

export type PreparedFolder = Pick<Context, 'root' | 'nodeFolder' | 'toolchainDefaults' | 'user'>;

/** Fills a new box's folders, or fills them again after a test has removed them. */
export function prepareFolder(root: string, parent: Overlay): PreparedFolder {
  const appData = PLATFORM === 'win32' ? ['home/AppData/Roaming', 'home/AppData/Local'] : [];
  for (const name of ['home/.npm-global/lib', ...appData, 'tmp', 'run'])
    fs.mkdirSync(join(root, name), { recursive: true, mode: 0o700 });
  const gitconfig = join(root, 'home/.gitconfig');
  if (!fs.existsSync(gitconfig)) fs.writeFileSync(gitconfig, GITCONFIG);
  const toolchainDefaults = prepareTools(root, parent);
  return { root, nodeFolder: linkNode(root), toolchainDefaults, user: userName() };
}

/** A folder with the running Node alone: putting Node's own folder first would reorder the tools beside it. */
function linkNode(root: string): string | undefined {
  const { execPath } = realProcess;
  if (/^(?:bun|deno)/i.test(basename(execPath))) return undefined;
  // On Windows, making a link needs a privilege.
  if (PLATFORM === 'win32') return dirname(execPath);
  const folder = join(root, 'bin');
  if (fs.mkdirSync(folder, { recursive: true })) fs.symlinkSync(execPath, join(folder, 'node'));
  return folder;
}

function userName(): string | undefined {
  try {
    return os.userInfo().username;
  } catch {
    // A container's user may have no name.
    return undefined;
  }
}
