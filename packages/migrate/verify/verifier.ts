import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { CONFIG_FILE, loadConfig } from '../../config';
import { count, relativePath } from '../../io';
import { batchOf, emptyOutcome, isPlan, type Batch, type Outcome, type Step, type Work } from '../batch';
import type { Seen } from '../variables/keeping';
import { Behaviour, type Difference } from './behaviour';
import { isOutdated, type Journal } from './journal';
import type { TestRun, VerifyCommand } from './verify-command';

const SHOWN_OUTPUT_LINES = 15;
const HEARTBEAT_MS = 30_000;
const FIRST_RUN_NOTICE =
  'The first run is your suite as it is today, with your real home and variables. What it changes there is not undone.';
const INTERRUPTED = 'the run was interrupted';

interface Baseline {
  tests: string[];
  behaviour: Behaviour;
  seen: Seen;
}

interface Failure {
  reason: string;
  differences: Difference[];
  output?: string;
}

/** Keeps an edit only if the tests still pass, and start the same programs with the same variables. */
export class Verifier {
  readonly outcome: Outcome = emptyOutcome();
  /** How each baseline ended. */
  readonly baselines = new Map<string, TestRun>();
  /** The latest run of the files as they were left. */
  lastKept: Behaviour | undefined;
  private runs = 0;

  constructor(
    private work: Work,
    private readonly command: VerifyCommand,
    private readonly journal: Journal,
    private readonly cwd: string,
    private readonly interrupt: AbortSignal,
    private readonly progress: (line: string) => void,
  ) {}

  /** Two runs, if all is well. After a difference it looks for the steps that cause it. */
  async verifyTogether(steps: Step[], tests: string[] = []): Promise<void> {
    const baseline = await this.baselineFor(tests);
    if (typeof baseline === 'string') return this.refuse(steps, baseline);
    this.lastKept = baseline.behaviour;
    let kept: { batch: Batch; behaviour: Behaviour } | undefined;
    for (const queue = [steps]; queue.length > 0;) {
      const group = queue.shift() ?? [];
      const batch = await batchOf(
        this.work,
        [...(kept?.batch.steps ?? []), ...group],
        baseline.seen,
        this.command.template,
      );
      const result = this.interrupt.aborted
        ? { reason: INTERRUPTED, differences: [] }
        : await this.attempt(batch, group, baseline);
      if (result instanceof Behaviour) kept = { batch, behaviour: result };
      else if (this.learnFrom(result, baseline, batch)) queue.unshift(group);
      else if (group.length > 1 && !this.interrupt.aborted) queue.unshift(...split(group, result));
      else this.refuse(group, result.reason, result.output);
    }
    if (kept) this.keep(kept.batch, kept.behaviour, baseline);
  }

  /** With {files} in the command, each step is tried by itself, on its own tests. */
  async verifyOneByOne(steps: Step[]): Promise<void> {
    const { project, neighbours } = this.work;
    for (const [index, step] of steps.entries()) {
      const tests = isPlan(step)
        ? neighbours.graph.testsOf(step.file)
        : project.files.filter((file) => neighbours.graph.isTest(file));
      if (this.interrupt.aborted) this.refuse([step], INTERRUPTED);
      else if (tests.length === 0) this.refuse([step], 'no test was found that imports it, so it cannot be verified');
      else
        await this.verifyTogether(
          [step],
          tests.map((test) => relativePath(this.cwd, join(project.root, test))),
        );
      const refusal = this.outcome.refusals.find((each) => each.step === step);
      const name = isPlan(step) ? relativePath(this.cwd, step.path) : 'the setup entry';
      this.progress(`[${index + 1}/${steps.length}] ${name}: ${refusal ? `left, because ${refusal.reason}` : 'kept'}`);
    }
    // No one run covers the whole suite.
    this.lastKept = undefined;
  }

  /** Gives the reason if there is none. */
  private async baselineFor(tests: string[]): Promise<Baseline | string> {
    const run = this.baselines.get(tests.join('\0')) ?? (await this.run('before any change', tests));
    if (this.interrupt.aborted) return INTERRUPTED;
    this.baselines.set(tests.join('\0'), run);
    if (run.outcome !== 'passed') this.printEnd(run.output);
    if (run.outcome !== 'passed') return `its tests ${run.outcome} before any change`;
    if (run.records.isCutShort) return 'the trace before any change was cut short';
    const behaviour = new Behaviour(run, this.work.project.root);
    const namesOf = (key: keyof Seen): string[] => [
      ...new Set(behaviour.spawns.flatMap((spawn) => (spawn.boxed ? [] : spawn[key]))),
    ];
    return { tests, behaviour, seen: { inherited: namesOf('inherited'), changed: namesOf('changed') } };
  }

  /** Makes the edits, runs the tests, and takes the edits back. */
  private async attempt(batch: Batch, group: Step[], { tests, behaviour }: Baseline): Promise<Behaviour | Failure> {
    const plans = batch.steps.filter(isPlan);
    const edited = batch.changes
      .filter(isOutdated)
      .map(({ file }) => ({ file, reason: 'it was edited while its tests ran', lostVariables: [] }));
    if (edited[0]) return { reason: edited[0].reason, differences: edited };
    let run: TestRun;
    try {
      this.journal.apply(batch.changes);
      run = await this.run(`with ${describe(group)}`, tests, behaviour.limitsFor(plans));
    } finally {
      this.outcome.stuck.push(...this.journal.undo());
    }
    if (this.interrupt.aborted) return { reason: INTERRUPTED, differences: [] };
    const after = new Behaviour(run, this.work.project.root);
    const differences = behaviour.differencesIn(after);
    const refusal = differences.find(({ file }) =>
      after.spawns.some((spawn) => spawn.file === file && spawn.refusedFor),
    );
    if (run.records.isCutShort) return { reason: 'the trace after the change was cut short', differences: [] };
    if (run.outcome !== 'passed' && !refusal)
      return { reason: `its tests ${run.outcome} after the change, which was undone`, differences, output: run.output };
    const first = refusal ?? differences[0];
    return first ? { reason: `after the change, which was undone, ${first.reason}`, differences } : after;
  }

  /** A variable that forwarding did not bring was set before the builder loaded, so the next try preserves it. */
  private learnFrom({ differences }: Failure, { seen }: Baseline, { keeping }: Batch): boolean {
    const lost = differences.flatMap(({ lostVariables }) => lostVariables);
    const news = lost.filter((name) => keeping.forwarded.includes(name) && !seen.inherited.includes(name));
    seen.inherited.push(...news);
    return news.length > 0;
  }

  private keep(batch: Batch, behaviour: Behaviour, baseline: Baseline): void {
    try {
      if (!this.journal.apply(batch.changes)) return this.refuse(batch.steps, 'a file was edited while the tests ran');
      this.journal.keep();
    } finally {
      this.outcome.stuck.push(...this.journal.undo());
    }
    this.lastKept = behaviour;
    this.outcome.batches.push(batch);
    this.outcome.unverified.push(
      ...baseline.behaviour.unseen(batch.steps.filter(isPlan).flatMap(({ migrated }) => migrated)),
    );
    this.outcome.silent.push(...baseline.behaviour.silentIn(behaviour, batch.steps.filter(isPlan)));
    this.outcome.newSkips += Math.max(0, behaviour.skips - baseline.behaviour.skips);
    // Later steps start from the config as it is now.
    const config = batch.changes.find(({ file }) => file === CONFIG_FILE);
    const { project, hasSetup } = this.work;
    this.work = {
      ...this.work,
      project: config ? { ...project, config: loadConfig(config.after.bytes, CONFIG_FILE) } : project,
      hasSetup: hasSetup || batch.steps.some((step) => !isPlan(step)),
    };
  }

  private refuse(steps: Step[], reason: string, output?: string): void {
    for (const step of steps) this.outcome.refusals.push({ step, reason });
    if (output !== undefined) this.printEnd(output);
  }

  private printEnd(output: string): void {
    const lines = stripVTControlCharacters(output).trimEnd().split('\n').slice(-SHOWN_OUTPUT_LINES);
    if (output.trim()) for (const line of lines) this.progress(`    | ${line}`);
  }

  private async run(label: string, tests: string[], limits = {}): Promise<TestRun> {
    const start = Date.now();
    const seconds = (): number => Math.round((Date.now() - start) / 1000);
    if (this.runs === 0) this.progress(FIRST_RUN_NOTICE);
    this.progress(`Run ${++this.runs}, ${label}…`);
    const heartbeat = setInterval(() => this.progress(`  still running, after ${seconds()} s`), HEARTBEAT_MS);
    try {
      const run = await this.command.run(tests, limits, this.journal.path);
      this.progress(`  the tests ${run.outcome}, after ${seconds()} s`);
      return run;
    } finally {
      clearInterval(heartbeat);
    }
  }
}

/** The steps whose own files differed are tried apart from the rest. Failing that, the setup entry, and then each half. */
function split(group: Step[], { differences }: Failure): Step[][] {
  const apart = (isSuspect: (step: Step) => boolean): Step[][] | undefined => {
    const suspects = group.filter(isSuspect);
    return suspects.length > 0 && suspects.length < group.length
      ? [group.filter((step) => !isSuspect(step)), suspects]
      : undefined;
  };
  const half = Math.ceil(group.length / 2);
  return (
    apart((step) => isPlan(step) && differences.some(({ file }) => file === step.file)) ??
    apart((step) => !isPlan(step)) ?? [group.slice(0, half), group.slice(half)]
  );
}

function describe(group: Step[]): string {
  const plans = group.filter(isPlan);
  const files = plans.length === 1 ? plans[0]?.file : plans.length > 0 && count(plans.length, 'file');
  return [files && `${files} migrated`, plans.length < group.length && 'the setup entry'].filter(Boolean).join(' and ');
}
