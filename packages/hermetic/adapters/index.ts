export { wrapBun } from './bun';
export { wrapExeca } from './execa';
export { wrapCrossSpawn, wrapDeno, wrapPty, wrapTinyexec } from './simple';
export { wrapZx } from './zx';
