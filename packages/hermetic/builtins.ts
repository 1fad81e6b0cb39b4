import type * as ChildProcess from 'node:child_process';
import type * as Crypto from 'node:crypto';
import type * as Fs from 'node:fs';
import type * as Os from 'node:os';
import type * as Timers from 'node:timers';
import type * as Vm from 'node:vm';

/** Jest's module mocks reach `require`, and a test that mocks fs must not break its own box. */
function builtin<Module>(name: string): Module {
  return (process.getBuiltinModule?.(name) ?? require(name)) as Module;
}

export const childProcess = builtin<typeof ChildProcess>('node:child_process');
export const STARTING_ENVIRONMENT = { ...process.env };

const FS_FUNCTIONS = [
  'chmodSync',
  'existsSync',
  'lstatSync',
  'mkdirSync',
  'mkdtempSync',
  'readFileSync',
  'readdirSync',
  'realpathSync',
  'rmSync',
  'rmdirSync',
  'symlinkSync',
  'writeFileSync',
] as const;
export const fs = Object.fromEntries(FS_FUNCTIONS.map((name) => [name, builtin<typeof Fs>('node:fs')[name]])) as Pick<
  typeof Fs,
  (typeof FS_FUNCTIONS)[number]
>;

export const os = builtin<typeof Os>('node:os');

// Taken at import, before a test can stub them, fake the clock or change folder.
export const { spawn: realSpawn } = childProcess;
export const { setTimeout: realTimeout } = builtin<typeof Timers>('node:timers');
export const STARTING_FOLDER = process.cwd();

/** Jest gives each test file a copy of `process`. Children that are spawned without `env` see only the real one. */
export const realProcess =
  (builtin<typeof Vm>('node:vm').runInThisContext('globalThis.process') as NodeJS.Process | undefined) ?? process;

export function randomId(bytes: number): string {
  return builtin<typeof Crypto>('node:crypto').randomBytes(bytes).toString('hex');
}

/** State that outlives a runner's module registry, so that there is one for each process. */
export function shared<State>(name: string, create: () => State): State {
  const holder = realProcess as unknown as Record<symbol, State>;
  return (holder[Symbol.for(`spawn-ratchet.${name}`)] ??= create());
}
