import { dirname, join } from 'node:path';
import type * as Jsonc from 'jsonc-parser';
import { decode } from '../files/text';
import { fs, STARTING_FOLDER } from './builtins';
import { mergePolicies, NO_POLICY, validatePolicy, type FullPolicy } from './policy';

/** The config's `environment`. Only that key is read, so a slip elsewhere in the config breaks no test. */
export function projectPolicy(): FullPolicy {
  // A test may have changed into a temp folder by the time it first spawns.
  const path = nearestConfig(process.cwd()) ?? nearestConfig(STARTING_FOLDER);
  const text = path === undefined ? '' : decode(fs.readFileSync(path)).text;
  if (!text.includes('environment')) return NO_POLICY;

  const { findNodeAtLocation, getNodeValue, parseTree } = require('jsonc-parser') as typeof Jsonc;
  const errors: Jsonc.ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const node = tree && findNodeAtLocation(tree, ['environment']);
  const place = (offset: number): string => `${path}:${text.slice(0, offset).split('\n').length}`;
  // A slip can also swallow the key, and going on without it would drop the project's policy in silence.
  const isSwallowed = !node && /^[^/\n]*\benvironment['"]?\s*:/m.test(text);
  const error = errors.find(
    ({ offset }) => isSwallowed || (node && offset >= node.offset && offset < node.offset + node.length),
  );
  if (error)
    throw new Error(`${place(error.offset)}: "environment" cannot be read, because this is not valid JSON. Mend it.`);
  if (!node) return NO_POLICY;
  const policy: unknown = getNodeValue(node);
  validatePolicy(policy, `${place(node.offset)}: "environment"`, ['preserve', 'overrides', 'require']);
  return mergePolicies(NO_POLICY, policy);
}

function nearestConfig(folder: string): string | undefined {
  const path = join(folder, 'ratchet.config.json');
  if (fs.existsSync(path)) return path;
  return dirname(folder) === folder || fs.existsSync(join(folder, '.git')) ? undefined : nearestConfig(dirname(folder));
}
