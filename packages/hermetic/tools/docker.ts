import type * as Crypto from 'node:crypto';
import { builtin, realFs as fs, realPaths } from '../../io';
import { readText, realHome, writeText } from '../folders/files';
import type { Overlay } from '../types';

const { join } = realPaths;

/** Docker gets the engine of the user's current context and the user's plugins. Logins and certificates stay behind. */
export function forDocker(root: string, parent: Overlay): Overlay {
  const folder = parent.DOCKER_CONFIG ?? join(realHome(parent), '.docker');
  const { currentContext, cliPluginsExtraDirs = [] } = readJson<{
    currentContext: string;
    cliPluginsExtraDirs: string[];
  }>(join(folder, 'config.json'));
  const plugins = [join(folder, 'cli-plugins'), ...cliPluginsExtraDirs].filter((each) => fs.existsSync(each));
  if (plugins.length > 0)
    writeText(join(root, 'home/.docker/config.json'), JSON.stringify({ cliPluginsExtraDirs: plugins }));
  const context = parent.DOCKER_CONTEXT ?? currentContext;
  if (typeof context !== 'string') return {};
  // Docker names a context's folder by this hash.
  const id = builtin<typeof Crypto>('node:crypto').createHash('sha256').update(context).digest('hex');
  const { Endpoints } = readJson<{ Endpoints: { docker?: { Host?: string } } }>(
    join(folder, 'contexts/meta', id, 'meta.json'),
  );
  return { DOCKER_HOST: Endpoints?.docker?.Host };
}

/** Empty for a file that Docker would refuse. */
function readJson<Content>(path: string): Partial<Content> {
  try {
    return { ...(JSON.parse(readText(path) || '{}') as Content) };
  } catch {
    return {};
  }
}
