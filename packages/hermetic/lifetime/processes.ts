import { fs } from '../builtins';
import { MARKER } from '../layers/compose';
import type { Leak } from '../types';
import { JANITOR } from './folders';

const KERNEL_THREAD = 0x00200000;
const EXEC_RETRIES = 20;

export class ProcessTableError extends Error {
  constructor(why: string) {
    super(
      `Processes cannot be listed here (${why}), so survivors cannot be found. That needs Linux with /proc mounted.`,
    );
  }
}

export interface Process extends Leak {
  parent: number;
  /** Unlike `command`, it may hold values from the environment. It is for matching, never for showing. */
  commandLine: string;
}

interface Row {
  pid: number;
  parent: number;
  environment: string[];
}

/**
 * The live processes that carry a box's marker or are known to be its own, and their descendants. A marker finds the
 * daemon that a process group misses; descent finds the child that cleared its environment.
 */
export function processesOf(id: string, known: Iterable<number> = [], table = '/proc'): Process[] {
  const rows = readTable(table).filter(({ pid }) => pid !== process.pid);
  const isMarked = ({ environment }: Row): boolean =>
    environment.some(
      (entry) =>
        entry.startsWith(`${MARKER}=`) &&
        entry
          .slice(MARKER.length + 1)
          .split(',')
          .includes(id),
    );
  const pids = new Set([...known, ...rows.filter(isMarked).map(({ pid }) => pid)]);
  const byParent = new Map<number, number[]>();
  for (const { pid, parent } of rows) byParent.set(parent, [...(byParent.get(parent) ?? []), pid]);
  const lines = new Map<number, string>();
  for (const pid of pids) {
    const line = read(`${table}/${pid}/cmdline`).replaceAll('\0', ' ').trim() || read(`${table}/${pid}/comm`).trim();
    // The clean-up helper of a box inside this one ends by itself, and ending it would leave that box's folders.
    if (line.startsWith('/bin/sh -c read') && line.includes(JANITOR)) continue;
    lines.set(pid, line);
    for (const child of byParent.get(pid) ?? []) pids.add(child);
  }
  return rows.flatMap(({ pid, parent, environment }) => {
    const commandLine = lines.get(pid);
    return commandLine === undefined
      ? []
      : { pid, parent, commandLine, command: withoutValues(commandLine, environment) };
  });
}

function readTable(table: string): Row[] {
  if (process.platform !== 'linux') throw new ProcessTableError(`this is ${process.platform}`);
  if (!read(`${table}/${process.pid}/stat`)) throw new ProcessTableError(`${table} is not readable`);
  return fs.readdirSync(table).flatMap((name) => {
    const stat = /^\d+$/.test(name) ? read(`${table}/${name}/stat`) : '';
    // The name in brackets may hold anything, so fields count from its end.
    const [state, parent, , , , , flags] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!stat || state === 'Z' || state === 'X' || Number(flags) & KERNEL_THREAD) return [];
    return { pid: Number(name), parent: Number(parent), environment: environmentOf(`${table}/${name}`).split('\0') };
  });
}

/** In the middle of an exec, a process briefly shows no environment and no command line. */
function environmentOf(folder: string): string {
  for (let tries = 0; tries < EXEC_RETRIES; tries++) {
    const environment = read(`${folder}/environ`);
    if (environment) return environment;
    if (read(`${folder}/cmdline`)) return read(`${folder}/environ`);
    if (!/\) [RD]/.test(read(`${folder}/stat`))) break;
    pause(1);
  }
  return '';
}

/** A command line can repeat a value from the environment, and values are never shown. */
function withoutValues(commandLine: string, environment: string[]): string {
  let command = commandLine;
  for (const entry of environment) {
    const [, name, value] = /^([^=]+)=([^/].{7,})$/s.exec(entry) ?? [];
    if (value && name !== 'npm_lifecycle_script' && name !== 'USER' && name !== 'LOGNAME')
      command = command.replaceAll(value, () => `$${name}`);
  }
  return command;
}

export function pause(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** A process may end, or belong to someone else. */
function read(path: string): string {
  try {
    return fs.readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
