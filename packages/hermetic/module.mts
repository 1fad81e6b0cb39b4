// Node would give an ES module the whole CommonJS exports object as its default, and would first scan the file for names.
import { createRequire } from 'node:module';
import type * as CommonJs from './index.js';

export type { Box, Layer, Leak, Overlay, Policy } from './types.js';

const hermetic = (createRequire(import.meta.url)('./index.js') as typeof CommonJs.default).default;

export const { spawn, spawnSync, exec, execSync, execFile, execFileSync, fork } = hermetic;
export const { wrapExeca, wrapPty, wrapTinyexec, wrapCrossSpawn, wrapZx, wrapBun, wrapDeno } = hermetic;
export const { createHermetic, requireSeparateEnvironment, env, extend, withEnv, explain, leaks, dispose } = hermetic;

export default hermetic;
