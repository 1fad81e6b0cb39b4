// Catches each process that a library starts, at the two places where all of Node's functions hand one to the system.
import type * as AsyncHooks from 'node:async_hooks';
import type { ChildProcess } from 'node:child_process';
import { builtin, realProcess } from '../io';
import { childProcess, shared } from './builtins';

/** What Node has worked out from a call's arguments. */
export interface Launch {
  file: string;
  args: string[];
  envPairs?: string[];
  timeout?: number;
}

/** `start` starts the process. `child` is absent for a synchronous call. */
export type Interceptor = (launch: Launch, start: (launch: Launch) => unknown, child?: ChildProcess) => unknown;

type Current = AsyncHooks.AsyncLocalStorage<Interceptor | undefined>;

const state = shared<{ current?: Current; check?: (launch: Launch) => void }>('intercept', () => ({}));

/** Shows the interceptor each process that `run` starts, now or in what it leaves to do later. */
export function withInterceptor<Result>(interceptor: Interceptor, run: () => Result): Result {
  return (state.current ??= install()).run(interceptor, run);
}

/** Shows the check every process that starts from now on. On Windows, a raw spawn finds no script that stands in for a program. */
export function checkEachLaunch(check: (launch: Launch) => void): void {
  state.current ??= install();
  state.check = check;
}

export function withoutInterception<Result>(run: () => Result): Result {
  return state.current?.getStore() ? state.current.run(undefined, run) : run();
}

function install(): Current {
  const current: Current = new (builtin<typeof AsyncHooks>('node:async_hooks').AsyncLocalStorage)();
  const patch = (owner: object, isAsync: boolean): void => {
    const apply = (spawn: () => unknown, self: ChildProcess, args: [Launch]): unknown => {
      state.check?.(args[0]);
      const interceptor = current.getStore();
      if (!interceptor) return Reflect.apply(spawn, self, args);
      return interceptor(args[0], (launch) => Reflect.apply(spawn, self, [launch]), isAsync ? self : undefined);
    };
    Reflect.set(owner, 'spawn', new Proxy(Reflect.get(owner, 'spawn') as () => unknown, { apply }));
  };
  patch(childProcess.ChildProcess.prototype, true);
  if (!realProcess.versions.bun && !realProcess.versions.deno) patch(synchronousSpawner(), false);
  return current;
}

/** A library keeps its own reference to `spawnSync`, so replacing the module's function would not reach it. */
function synchronousSpawner(): object {
  const host = realProcess as unknown as { binding(name: string): object; noDeprecation?: boolean };
  const { noDeprecation } = host;
  // Under --pending-deprecation the warning would land in the output of the user's test.
  Reflect.set(host, 'noDeprecation', true);
  try {
    return host.binding('spawn_sync');
  } finally {
    Reflect.set(host, 'noDeprecation', noDeprecation);
  }
}
