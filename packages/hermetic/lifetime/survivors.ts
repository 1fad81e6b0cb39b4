import { realTimeout } from '../builtins';
import type { Leak } from '../types';
import { pause } from './processes';

const POLL_MS = 20;
const SIGNAL_WAIT_MS = 1000;
const COMMAND_LENGTH = 200;

/** Work that yields the milliseconds that it wants to wait, so that `using` and `await using` can share it. */
export type Steps<Result> = Generator<number, Result>;

/** Gives processes time to end by themselves, then ends the rest and returns those. */
export function* endSurvivors(list: (known: number[]) => Leak[], graceMs: number): Steps<Leak[]> {
  // Remembered from one listing to the next: a child with no marker is an orphan once its parent has ended.
  let alive: Leak[] = [];
  const refresh = (): boolean => (alive = list(alive.map(({ pid }) => pid))).length > 0;
  for (let waited = 0; refresh() && waited < graceMs; waited += POLL_MS) yield POLL_MS;

  const survivors = new Map<number, Leak>();
  for (let waited = 0; alive.length > 0 && waited < 2 * SIGNAL_WAIT_MS; waited += POLL_MS) {
    for (const leak of alive) {
      if (waited >= SIGNAL_WAIT_MS) signal(leak.pid, 'SIGKILL');
      else if (!survivors.has(leak.pid)) signal(leak.pid, 'SIGTERM');
      survivors.set(leak.pid, survivors.get(leak.pid) ?? leak);
    }
    yield POLL_MS;
    refresh();
  }
  return [...survivors.values()];
}

export function describeLeaks(leaks: Leak[]): string {
  return leaks
    .map(({ pid, command }) => `  ${pid}  ${command.replace(/\p{Cc}+/gu, ' ').slice(0, COMMAND_LENGTH)}`)
    .join('\n');
}

export async function runSteps<Result>(steps: Steps<Result>): Promise<Result> {
  let step = steps.next();
  while (!step.done) {
    const milliseconds = step.value;
    await new Promise((resolve) => realTimeout(resolve, milliseconds));
    step = steps.next();
  }
  return step.value;
}

export function runStepsSync<Result>(steps: Steps<Result>): Result {
  let step = steps.next();
  for (; !step.done; step = steps.next()) pause(step.value);
  return step.value;
}

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has ended already.
  }
}
