import { randomUUID } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { gitTopOf } from '../../git';
import { boxVariableNames, pinnedVariables } from '../../hermetic';
import { InputError, textOf } from '../../io';
import { describeLeaks, MARKER } from '../../processes';
import { ProcessCounter, supervise, TracedProcesses } from '../../supervisor';
import { Recording, type Records, type Settings } from '../../tracer';

const PLACEHOLDER = '{files}';
const KEPT_OUTPUT = 4000;

/** What the tracer keeps from starting. */
export type Limits = Pick<NonNullable<Settings['spawns']>, 'refused' | 'required'>;

export interface TestRun {
  outcome: 'passed' | 'failed' | 'timed out' | 'were interrupted';
  /** The end of what the command printed. */
  output: string;
  records: Records;
}

/** The user's test command. */
export class VerifyCommand {
  readonly takesFiles: boolean;
  readonly template: string;

  constructor(
    template: string,
    private readonly cwd: string,
    private readonly timeoutSeconds: number,
  ) {
    this.template = template.replace(/(['"])\{files\}\1/g, PLACEHOLDER);
    this.takesFiles = this.template.includes(PLACEHOLDER);
    if (!template.trim()) throw new InputError('--verify has no command.', 'Give one, such as "vitest run {files}".');
    if (this.template.match(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"/g)?.some((quoted) => quoted.includes(PLACEHOLDER))) {
      throw new InputError(
        '{files} is inside quotes, where file names cannot be quoted safely.',
        'Move it outside them.',
      );
    }
  }

  /** Traces one run. It ends all that the command started, whether that finishes, times out or is interrupted. */
  async run(files: string[], limits: Limits, journal: string): Promise<TestRun> {
    const id = randomUUID();
    const env = { ...process.env, [MARKER]: [process.env[MARKER], id].filter(Boolean).join(',') };
    const pinned = Object.entries(pinnedVariables()).map((pair) => pair.join('='));
    const spawns = { ...limits, pinned, boxNames: boxVariableNames() };
    const recording = new Recording({ root: gitTopOf(this.cwd) ?? this.cwd, env, spawns });
    const log = openSync(join(recording.folder, 'output'), 'a+', 0o600);
    try {
      const traced = TracedProcesses.whereNeeded(recording);
      const { exitCode, hasTimedOut, wasInterrupted, survivors } = await supervise({
        ...recording.wrap(this.commandFor(files)),
        ...{ cwd: this.cwd, timeoutSeconds: this.timeoutSeconds, leftovers: [recording.folder] },
        journal: { path: journal, module: require.resolve('./journal') },
        stdio: ['ignore', log, log],
        counter: new ProcessCounter(id, [], { traced }),
        traced,
        isVerbatim: true,
      });
      const undying = survivors.filter(({ isStillAlive }) => isStillAlive);
      if (undying.length > 0)
        throw new InputError(
          `The tests left processes that could not be ended:\n${describeLeaks(undying)}\n`,
          'End them, and run this again.',
        );
      const failure = wasInterrupted ? 'were interrupted' : hasTimedOut ? 'timed out' : exitCode !== 0 && 'failed';
      return { outcome: failure || 'passed', output: endOf(log), records: await recording.read() };
    } finally {
      closeSync(log);
      recording.remove();
    }
  }

  private commandFor(files: string[]): string[] {
    const names = files.map((file) => (file.startsWith('-') ? `./${file}` : file));
    if (process.platform === 'win32') {
      const line = this.template.replaceAll(PLACEHOLDER, () => names.map(quoteForCmd).join(' '));
      return [process.env.ComSpec ?? 'cmd.exe', '/d', '/s', '/c', `"${line}"`];
    }
    // As positional parameters, the names are never read as shell syntax.
    return ['/bin/sh', '-c', this.template.replaceAll(PLACEHOLDER, () => '"$@"'), 'sh', ...names];
  }
}

function endOf(descriptor: number): string {
  const { size } = fstatSync(descriptor);
  const bytes = Buffer.alloc(Math.min(size, KEPT_OUTPUT));
  readSync(descriptor, bytes, 0, bytes.length, size - bytes.length);
  return textOf(bytes);
}

/** A Windows file name cannot hold a quote. Outside quotes, a caret stops % from starting a variable. */
function quoteForCmd(name: string): string {
  return `"${name.replaceAll('%', '"^%"')}"`;
}
