// Loads our modules into a runner's sandbox without the runner's `require`, so that no mock, mapper or transform of the
// project's reaches them, and an old resolver that knows no `node:` does not matter. Node itself loads this file.
import { createRequire, isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { realFs } from '../io';

type Sandbox = typeof globalThis;

const modulesBySandbox = new WeakMap<Sandbox, Map<string, { exports: unknown }>>();

/** The code is evaluated in the sandbox, so it sees the `process` that the test sees. */
export function loadIn(sandbox: Sandbox, file: string): unknown {
  const modules = modulesBySandbox.get(sandbox) ?? new Map<string, { exports: unknown }>();
  modulesBySandbox.set(sandbox, modules);
  const known = modules.get(file);
  if (known) return known.exports;
  const text = realFs.readFileSync(file, 'utf8');
  const module = { exports: (file.endsWith('.json') ? sandbox.JSON.parse(text) : {}) as unknown };
  modules.set(file, module);
  if (file.endsWith('.json')) return module.exports;
  const nodesRequire = createRequire(file);
  const load = (name: string): unknown =>
    isBuiltin(name) ? nodesRequire(name) : loadIn(sandbox, nodesRequire.resolve(name));
  const run = sandbox.eval(
    `(function (exports, require, module, __filename, __dirname) {${text}\n})\n//# sourceURL=${pathToFileURL(file)}`,
  ) as (...args: unknown[]) => void;
  run(module.exports, load, module, file, dirname(file));
  return module.exports;
}
