import type { ChildProcess } from 'node:child_process';
import { withOptions, withOptionsAt, type Callable, type Environment, type Options } from './adapters/wrapping';
import { childProcess } from './builtins';
import { cleanExecArgv } from './exec-argv';
import { enter } from './parent';
import type { DropIns, Overlay } from './types';

const PROMISIFY = Symbol.for('nodejs.util.promisify.custom');
const NAMES = ['spawn', 'spawnSync', 'exec', 'execSync', 'execFile', 'execFileSync', 'fork'] as const;

/** Node's own functions do the work, so every overload, error and result is Node's. */
export function dropIns(environment: Environment, track: (child: ChildProcess) => void): DropIns {
  const dropIn = (name: keyof DropIns): Callable => {
    const call = (original: Callable, args: unknown[]): unknown => {
      let env: Overlay = {};
      const rewrite = (options: Options): Options => {
        env = environment(options.env);
        const inheritsFlags = name === 'fork' && (options.execArgv ?? process.execArgv) === process.execArgv;
        return inheritsFlags ? { ...options, env, execArgv: cleanExecArgv() } : { ...options, env };
      };
      const rewritten =
        name === 'exec' || name === 'execSync' ? withOptionsAt(args, 1, rewrite) : withOptions(args, rewrite);
      // Deno's synchronous functions merge `env` into the parent's.
      const leave = process.versions.deno && name.endsWith('Sync') ? enter({ ...env }) : undefined;
      try {
        return original(...rewritten);
      } finally {
        leave?.();
      }
    };
    const hermetic = (...args: unknown[]): unknown => {
      const result = call(childProcess[name] as Callable, args);
      if (!name.endsWith('Sync')) track(result as ChildProcess);
      return result;
    };
    const promisified = (childProcess[name] as unknown as Record<symbol, Callable | undefined>)[PROMISIFY];
    if (promisified)
      Object.defineProperty(hermetic, PROMISIFY, {
        value: (...args: unknown[]) => {
          const promise = call(promisified, args) as { child: ChildProcess };
          track(promise.child);
          return promise;
        },
      });
    return Object.defineProperty(hermetic, 'name', { value: name });
  };
  return Object.fromEntries(NAMES.map((name) => [name, dropIn(name)])) as unknown as DropIns;
}
