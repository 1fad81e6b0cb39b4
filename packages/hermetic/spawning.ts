import type { ChildProcess } from 'node:child_process';
import type * as Channels from 'node:diagnostics_channel';
import { builtin, realClearTimeout, realTimeout } from '../io';
import { isObject, type Options, type Spawning } from './adapters/wrapping';
import type { BoxState } from './box-state';
import type { EnvMeaning } from './child-environment';
import { withoutInterception } from './intercept';

/** A child of node-pty, Bun or Deno. */
interface NativeChild {
  pid?: number;
  kill(): void;
  onExit?(listener: () => void): void;
  exited?: Promise<unknown>;
}

/** How drop-ins and adapters start children in a box. `current` may make the box on first use. */
export function spawningIn(current: () => BoxState, meaning: EnvMeaning = 'overlay'): Spawning {
  return {
    state: current,
    meaning,
    reading: (other) => spawningIn(current, other),
    environment: (...envs) => current().environment(envs, meaning),
    timeout: (options: Options) => {
      const { timeout } = current().policy;
      return timeout === undefined || options.timeout !== undefined ? {} : { timeout };
    },
    start(command, run, timerOptions) {
      const box = current();
      const file = programIn(command);
      box.assertMayRun(file);
      if (timerOptions === 'sync') return withoutInterception(run);
      // Node announces each ChildProcess here, however deeply a library hides it.
      const { subscribe, unsubscribe } = builtin<typeof Channels>('node:diagnostics_channel');
      const started: ChildProcess[] = [];
      const note = (message: unknown): void => void started.push((message as { process: ChildProcess }).process);
      const timeout = timerOptions && timerOptions.timeout === undefined ? box.policy.timeout : undefined;
      subscribe('child_process', note);
      try {
        const result = withoutInterception(run);
        const children = started.length > 0 || !isObject(result) ? started : [result as unknown as NativeChild];
        for (const child of children) track(box, child, file, timeout);
        return result;
      } finally {
        unsubscribe('child_process', note);
      }
    },
  };
}

/** Counts a child among a box's processes, and ends it after `timeout`. */
export function track(
  box: BoxState,
  child: ChildProcess | NativeChild,
  file: string,
  timeout: number | undefined,
  end = (): unknown => child.kill(),
): void {
  const onEnd = endOf(child);
  // A result of a synchronous call has a pid too, and a stubbed spawn may return anything.
  if (!onEnd || typeof child.pid !== 'number') return;
  onEnd(box.children.add({ pid: child.pid, command: file }));
  if (timeout === undefined) return;
  // Node's own timer would keep the process alive after a failed start, or for a child that was unref'd.
  const timer = realTimeout(end, timeout).unref();
  onEnd(() => realClearTimeout(timer));
}

/** Runs a library's call. The tracer knows by this file on the stack that the call came through the builder. */
export function throughBuilder<Result>(run: () => Result): Result {
  return run();
}

function endOf(child: ChildProcess | NativeChild): ((listener: () => void) => void) | undefined {
  if ('spawnfile' in child) return (listener) => child.once('exit', listener);
  if (typeof child.onExit === 'function') return (listener) => child.onExit?.(listener);
  return child.exited && ((listener) => void child.exited?.then(listener, listener));
}

/** The program that a call's arguments name: a path, a URL, the head of a list or template, or `cmd` in the options. */
export function programIn([first, ...rest]: readonly unknown[]): string {
  if (Array.isArray(first) && 'raw' in first) return String(first[0]).trim().split(/\s/)[0] || programIn(rest);
  if (Array.isArray(first)) return programIn(first);
  if (isObject(first)) return 'cmd' in first ? programIn([first.cmd]) : String(first.href ?? '');
  return typeof first === 'string' ? first : '';
}
