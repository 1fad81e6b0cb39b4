import { constants } from 'node:os';
import { join } from 'node:path';
import { selector } from '../../packages/check';
import { LIST_FILE } from '../../packages/config';
import { workTree } from '../../packages/git';
import { InputError, obstacleToReplacing, realPath, relativePath } from '../../packages/io';
import {
  batchOf,
  emptyOutcome,
  formatted,
  Journal,
  Neighbours,
  planner,
  planSetup,
  undoJournal,
  Verifier,
  VerifyCommand,
  type Outcome,
  type Plan,
  type PlanOptions,
  type Step,
  type Work,
} from '../../packages/migrate';
import {
  assertAllParsed,
  assertFilesExist,
  assertFilesFound,
  projectRoots,
  readProject,
  withEditLock,
  withNamedFiles,
  type Project,
  type ProjectPlace,
} from '../../packages/project';
import { nextSteps, summaryOf } from '../reporters/fix';
import { printPatch } from '../reporters/patch';
import type { CommandContext } from '../terminal/command';
import { prune } from './prune';

export interface FixOptions {
  dryRun?: boolean;
  setup?: boolean;
  verify?: string;
  timeout: number;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export async function fix(context: CommandContext, names: string[], options: FixOptions): Promise<number> {
  const { cwd } = context;
  const files = names.map((name) => realPath(cwd, name));
  assertFilesExist(cwd, files);
  const interrupt = new AbortController();
  const onSignal = (name: NodeJS.Signals): void => interrupt.abort(128 + constants.signals[name]);
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    for (const root of withNamedFiles(projectRoots(cwd, files), files)) {
      const run = (draftFolder?: string): Promise<void> =>
        fixProject(context, { root, cwd, draftFolder }, files, options, interrupt.signal);
      await (options.dryRun ? run() : withEditLock(root, run));
    }
    return Number(interrupt.signal.reason ?? 0);
  } finally {
    for (const name of SIGNALS) process.off(name, onSignal);
  }
}

async function fixProject(
  context: CommandContext,
  place: ProjectPlace,
  files: string[],
  options: FixOptions,
  interrupt: AbortSignal,
): Promise<void> {
  const { root, cwd, draftFolder } = place;
  const { terminal } = context;
  const isDryRun = draftFolder === undefined;
  const command = options.verify === undefined ? undefined : new VerifyCommand(options.verify, cwd, options.timeout);
  const journal = draftFolder === undefined ? undefined : new Journal(root, draftFolder);
  if (journal) recoverFrom(journal, context);
  const project = readProject(place, workTree(root));
  assertCanFix(project, isDryRun);
  const neighbours = new Neighbours(project);
  const wiring = planSetup(project, neighbours);
  const work = { project, neighbours, hasSetup: wiring.isComplete && wiring.changes.length === 0 };
  const changes = options.setup
    ? await Promise.all(wiring.changes.map((each) => formatted(each, root, neighbours)))
    : [];
  const setup = options.setup ? { ...wiring, changes } : undefined;
  const plans = await plansFor(
    work,
    selector(root, files),
    {
      isChecked: !!command,
      hasSetup: work.hasSetup || changes.length > 0,
      isChosen: (file) => files.includes(join(root, file)),
    },
    interrupt,
  );
  if (interrupt.aborted) return terminal.error('Interrupted. Nothing was changed.');
  const steps: Step[] = [
    ...(setup && changes.length > 0 ? [setup] : []),
    ...plans.filter(({ edits }) => edits.length > 0),
  ];

  const verifier = command && journal && new Verifier(work, command, journal, cwd, interrupt, terminal.note);
  if (command?.takesFiles) await verifier?.verifyOneByOne(steps);
  else if (steps.length > 0) await verifier?.verifyTogether(steps);
  const outcome = verifier?.outcome ?? (await applyUnverified(work, steps, journal, context));
  const baselines = [...(verifier?.baselines.values() ?? [])];
  if (baselines.length > 0 && baselines.every((run) => run.outcome !== 'passed'))
    throw new InputError(
      'The --verify command never passed before any change, so nothing was changed.',
      'Fix the tests or the command, or raise --timeout.',
    );

  // A dry run's standard output is a patch and nothing else.
  const tell = isDryRun ? terminal.note : terminal.say;
  const account = { ...outcome, plans, setup, isDryRun, lastRun: verifier?.lastKept };
  tell(summaryOf(work, account, context));
  if (!isDryRun && project.list) tell(prune(place));
  if (interrupt.aborted) return terminal.error('Interrupted. Run it again to go on.');
  const next = nextSteps(account, !!verifier, work.hasSetup);
  if (next.length > 0) tell(['', 'Next:', ...next.map((step) => `  - ${step}`)].join('\n'));
}

function assertCanFix(project: Project, isDryRun: boolean): void {
  assertFilesFound(project);
  assertAllParsed(project);
  const obstacle = !isDryRun && obstacleToReplacing(join(project.root, LIST_FILE));
  if (obstacle) throw new InputError(`Cannot write ${LIST_FILE}, because ${obstacle}.`, 'Nothing was changed.');
}

function recoverFrom(journal: Journal, { cwd, terminal }: CommandContext): void {
  const { undone = [], stuck = [] } = undoJournal(journal.path) ?? {};
  const names = (paths: string[]): string => paths.map((path) => relativePath(cwd, path)).join(', ');
  if (undone.length > 0)
    terminal.warn(`An earlier run was killed. Its unverified edits were taken back, in ${names(undone)}.`);
  if (stuck.length > 0)
    terminal.warn(
      `An earlier run was killed. These have changed since, and may hold an unverified edit: ${names(stuck)}.`,
    );
}

async function plansFor(
  { project, neighbours }: Work,
  isNamed: (file: string) => boolean,
  options: Omit<PlanOptions, 'files'>,
  interrupt: AbortSignal,
): Promise<Plan[]> {
  const files = [
    ...new Set(
      project.sites.filter((site) => isNamed(site.file) && !project.scope.allows(site)).map(({ file }) => file),
    ),
  ];
  const planOf = planner(project, neighbours, { ...options, files });
  const plans: Plan[] = [];
  for (const file of files) {
    // Lets a signal in between two files.
    await new Promise(setImmediate);
    if (interrupt.aborted) break;
    const plan = planOf(file);
    plans.push(plan.edits.length > 0 ? await formatted(plan, project.root, neighbours) : plan);
  }
  return plans;
}

/** All the edits are made, or none. Without a journal they are printed. */
async function applyUnverified(
  work: Work,
  steps: Step[],
  journal: Journal | undefined,
  context: CommandContext,
): Promise<Outcome> {
  const batch = await batchOf(work, steps);
  if (!journal) for (const change of batch.changes) printPatch(change, context);
  try {
    if (journal?.apply(batch.changes) === false)
      throw new InputError('A file was saved while this ran, so nothing was changed.', 'Run it again.');
    journal?.keep();
  } finally {
    journal?.undo();
  }
  return { ...emptyOutcome(), batches: steps.length > 0 ? [batch] : [] };
}
