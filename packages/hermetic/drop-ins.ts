import { forNode, withOptions, withOptionsAt, type Callable, type Options, type Spawning } from './adapters/wrapping';
import { childProcess } from './builtins';
import { shellLineIn } from './deny';
import { cleanExecArgv } from './exec-argv';
import { enter } from './parent';
import type { DropIns, Overlay } from './types';

const PROMISIFY = Symbol.for('nodejs.util.promisify.custom');
const NAMES = ['spawn', 'spawnSync', 'exec', 'execSync', 'execFile', 'execFileSync', 'fork'] as const;
const UNPATCHED = { ...childProcess };

/** Node's own functions do the work, so every overload, error and result is Node's. */
export function dropIns(box: Spawning): DropIns {
  const dropIn = (name: keyof DropIns): Callable => {
    const hasOwnTimer = name === 'spawn' || name === 'fork';
    const isShellLine = name === 'exec' || name === 'execSync';
    const call = (original: Callable, args: unknown[]): unknown => {
      let boxed: Options = {};
      const rewrite = (options: Options): Options => {
        const inheritsFlags = name === 'fork' && (options.execArgv ?? process.execArgv) === process.execArgv;
        return (boxed = {
          ...options,
          ...(!hasOwnTimer && box.timeout(options)),
          ...(inheritsFlags && { execArgv: cleanExecArgv() }),
          env: forNode(box.environment(options.env)),
        });
      };
      const rewritten = isShellLine ? withOptionsAt(args, 1, rewrite) : withOptions(args, rewrite);
      // Deno's synchronous functions merge `env` into the parent's.
      const leave = process.versions.deno && name.endsWith('Sync') ? enter({ ...(boxed.env as Overlay) }) : undefined;
      try {
        const list = Array.isArray(args[1]) ? args[1] : [];
        box.state().assertMayRun('', isShellLine || boxed.shell ? [args[0], ...list].join(' ') : shellLineIn(list));
        const command = isShellLine || boxed.shell ? [] : args;
        return box.start(
          command,
          () => original(...rewritten),
          hasOwnTimer ? boxed : name.endsWith('Sync') ? 'sync' : undefined,
        );
      } finally {
        leave?.();
      }
    };
    const hermetic = (...args: unknown[]): unknown => call(childProcess[name] as Callable, args);
    const promisified = (childProcess[name] as unknown as Record<symbol, Callable | undefined>)[PROMISIFY];
    if (promisified)
      Object.defineProperty(hermetic, PROMISIFY, { value: (...args: unknown[]) => call(promisified, args) });
    return Object.defineProperty(hermetic, 'name', { value: name });
  };
  return Object.fromEntries(NAMES.map((name) => [name, dropIn(name)])) as unknown as DropIns;
}

/** The drop-in for one of child_process's own functions, plain or promisified. Undefined for any other, such as a fake. */
export function dropInFor(original: Callable, box: Spawning): Callable | undefined {
  const name = NAMES.find((each) => [UNPATCHED[each], Reflect.get(UNPATCHED[each], PROMISIFY)].includes(original));
  const dropIn = name && dropIns(box)[name];
  return dropIn && ((original === (UNPATCHED[name] as unknown) ? dropIn : Reflect.get(dropIn, PROMISIFY)) as Callable);
}
