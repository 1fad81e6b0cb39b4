import type { Config } from '../config';
import { gitTopOf } from '../git';
import { DENIED_LOG, type BoxState } from '../hermetic';
import { InputError, readIfPresent, textOf } from '../io';
import { assertIsolated, assertOffline, boxForRun, handedOn, type Inside, type IsolationOptions } from '../isolation';
import { ProcessTableError } from '../processes';
import {
  assertRunnable,
  ProcessCounter,
  relayedThrough,
  supervise,
  TracedProcesses,
  Witness,
  type Ending,
  type Limit,
  type Stdio,
} from '../supervisor';
import { Recording } from '../tracer';
import { Decoys } from './decoys';
import { Warnings, type Warning } from './warnings';

export interface GuardOptions extends IsolationOptions {
  hostile?: boolean;
  strict?: boolean;
  maxProcs?: Limit[];
  inside?: Inside;
}

interface Job {
  root: string;
  config: Config;
  cwd: string;
  command: string[];
  stdio: Stdio;
  /** Is told how the run is set up, just before it starts. */
  onStart(mode: string): void;
}

/** What a guarded run showed. */
export interface Evidence {
  ending: Ending;
  excesses: ProcessCounter['excesses'];
  decoyWrites: string[];
  deniedPrograms: string[];
  warnings: Warning[];
}

const CUT_SHORT =
  'The record of the run was cut short, so warnings may be missing. Check that the temp folder has room.';

/** Runs the command in a box. */
export async function guardedRun(job: Job, options: GuardOptions): Promise<Evidence> {
  if (options.inside?.outside) assertIsolated(options.inside.outside);
  if (options.inside?.outerNetwork !== undefined) assertOffline(options.inside.outerNetwork);
  const box = boxForRun();
  const witness = new Witness();
  try {
    return await runIn(box, witness, job, options);
  } catch (error) {
    throw error instanceof ProcessTableError
      ? new InputError(error.message, 'Without it, a pass would mean nothing.')
      : error;
  } finally {
    witness.dismiss();
    box.removeFolders();
  }
}

async function runIn(
  box: BoxState,
  witness: Witness,
  { root, config, cwd, command, stdio, onStart }: Job,
  options: GuardOptions,
): Promise<Evidence> {
  const { hostile, timeout, inside } = options;
  const isOffline = inside?.outerNetwork !== undefined;
  const decoys = hostile ? new Decoys(box.root, config.hostile) : undefined;
  const env = { ...box.environment([handedOn(box), await decoys?.environment()]), [DENIED_LOG]: box.deniedLog };
  assertRunnable(command[0] ?? '', env);
  const warnings = new Warnings(root, cwd, config);
  const { standIns } = box;
  const recording =
    hostile || isOffline || standIns || process.platform === 'win32'
      ? new Recording({ root: gitTopOf(root) ?? root, env, standIns, connections: isOffline })
      : undefined;
  try {
    const traced = recording && TracedProcesses.whereNeeded(recording);
    const counter = new ProcessCounter(box.id, options.maxProcs ?? [], { traced, ownsAll: !!inside?.outside });
    counter.ignore(witness.pid);
    // Better not to start than to run with no way to look for survivors.
    counter.sample();
    const mode = [hostile ? 'hostile environment, decoy home' : 'hermetic box', inside?.isolation].filter(Boolean);
    onStart([mode.join(', '), counter.blindSpot].filter(Boolean).join('; '));
    const ending = await supervise({
      ...(recording?.wrap(command) ?? { command, env }),
      stdio,
      counter,
      traced,
      witness,
      timeoutSeconds: timeout,
      signals: inside?.signalPipe === undefined ? undefined : relayedThrough(inside.signalPipe),
      leftovers: recording && [recording.folder],
    });
    const records = await recording?.read();
    const deniedPrograms = [...new Set(textOf(readIfPresent(box.deniedLog) ?? Buffer.alloc(0)).match(/\S+/g))];
    const said = [
      ...warnings.aboutCheckout(),
      ...(records ? warnings.aboutConnections(records) : []),
      ...(records && hostile ? warnings.aboutUnboxedTests(records) : []),
      ...(records?.isCutShort ? [{ title: CUT_SHORT }] : []),
    ];
    return { ending, excesses: counter.excesses, decoyWrites: decoys?.writes() ?? [], deniedPrograms, warnings: said };
  } finally {
    recording?.remove();
  }
}
