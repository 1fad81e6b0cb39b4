// The account that `fix` ends with.
import { join } from 'node:path';
import { CONFIG_FILE } from '../../packages/config';
import type { Site } from '../../packages/detector';
import { count, groupBy, relativePath } from '../../packages/io';
import {
  isPlan,
  readsThatBoxDrops,
  type Behaviour,
  type Need,
  type Outcome,
  type Plan,
  type SetupPlan,
  type Work,
} from '../../packages/migrate';
import { describeSite } from '../../packages/pending';
import type { CommandContext } from '../terminal/command';
import { printable } from '../terminal/printable';
import { section } from '../terminal/sections';

export interface Account extends Outcome {
  plans: Plan[];
  setup: SetupPlan | undefined;
  /** The last run under --verify that covered the whole suite. */
  lastRun?: Behaviour;
  isDryRun: boolean;
}

const BY_HAND = "Move one call at a time to find it, as in wrapSpawner(spawn)('git', ['init']).";

export function summaryOf(work: Work, account: Account, { cwd, env }: CommandContext): string {
  const { project, neighbours } = work;
  const { batches, refusals, unverified, silent, newSkips, stuck, setup, lastRun, isDryRun } = account;
  const shown = (file: string): string => relativePath(cwd, join(project.root, file));
  const row = (site: Site): string => `${shown(site.file)}:${site.line}:${site.column}  ${describeSite(site)}`;
  const steps = batches.flatMap((batch) => batch.steps);
  const applied = steps.filter(isPlan);
  const left = leftIn(account);
  const keepings = batches.map(({ keeping }) => keeping);
  const forwarded = [...new Set(keepings.flatMap((each) => each.forwarded))];
  const [preserved, overridden, declared, lost] = (['preserved', 'overridden', 'declared', 'lost'] as const).map(
    (key) => keepings.flatMap((each) => each[key]),
  ) as [Need[], Need[], Need[], Need[]];
  const isWired = setup !== undefined && steps.includes(setup);
  const kept = [...forwarded, ...[...preserved, ...overridden].map(({ name }) => name)];
  const deletions = applied.flatMap(({ file }) =>
    (neighbours.graph.summaries.get(file)?.envWrites ?? []).flatMap(({ name, isDeletion, line }) =>
      isDeletion && /^(?:HOME|PATH|TMPDIR|USERPROFILE)$/.test(name ?? '')
        ? `${shown(file)}:${line}  deletes ${name}`
        : [],
    ),
  );
  const stillUnboxed = [
    ...new Set(
      lastRun?.spawns
        .filter(({ boxed }) => !boxed)
        .map(({ file, line, program }) => `${line ? `${shown(file)}:${line}` : file}  ${program}`),
    ),
  ];
  const migrated = applied.reduce((sum, plan) => sum + plan.migrated.length, 0);
  const from = ({ name, source }: Need): string => `${name} (${source})`;

  const blocks = [
    // Every site that was left is named, however many there are.
    ...[...groupBy(left, ({ reason }) => reason)].map(([reason, group]) =>
      [
        `Left, because ${printable(reason)}:`,
        ...group.map(({ site }) => `  ${printable(row(site))}`),
        printable(group[0]?.remedy ?? ''),
      ].join('\n'),
    ),
    section(
      `The setup entry ${isDryRun ? 'would go' : 'went'} into:`,
      isWired ? setup.changes.map(({ file }) => shown(file)) : [],
    ),
    ...refusals
      .filter(({ step }) => !isPlan(step))
      .map(({ reason }) => `The setup entry was not added, because ${reason}.`),
    section('Add the setup entry by hand:', setup?.byHand ?? []),
    section(
      `Variables that the project sets, and how ${shown(CONFIG_FILE)} keeps them:`,
      [
        forwarded.length > 0 &&
          `"changes": "forward" for ${forwarded.map((name) => name ?? 'computed names').join(', ')}`,
        overridden.length > 0 && `"overrides" for ${overridden.map(from).join(', ')}`,
        declared.length > 0 && `"projectSets" for ${declared.map(from).join(', ')}`,
        preserved.length > 0 && `"preserve" for ${preserved.map(from).join(', ')}`,
      ].filter((line) => line !== false),
      preserved.length > 0
        ? '`ratchet check` shows a new "preserve" as loosened, so that a reviewer sees it.'
        : undefined,
    ),
    section('These now load the builder first, so that it sees what they set:', [
      ...new Set(keepings.flatMap(({ loadedEarly }) => loadedEarly.map(({ source }) => shown(source)))),
    ]),
    section('Warning: a box cannot pass these on. If a child needs one, give it in "overrides":', lost.map(from)),
    section(
      'Warning: these may set variables whose names are computed or cannot be read, too early for a box to pass them on:',
      [...new Set(keepings.flatMap(({ unread }) => unread))],
      `Add those that children need to "preserve" in ${CONFIG_FILE}. A run with --verify finds them.`,
    ),
    section(
      'Warning: the tests or their code read these, and a box drops them. A test that is gated on one becomes a skip:',
      isWired
        ? [...readsThatBoxDrops(project, neighbours, kept, env)].map(
            ([name, { file, line }]) => `${name}  ${shown(file)}:${line}`,
          )
        : [],
      `Add those that you need to "environment": { "preserve": [] } in ${CONFIG_FILE}. \`check --strict\` fails on that once, as loosened.`,
    ),
    section(
      "Warning: these children may have had only the variables that they were given. They now get the box's own too, such as HOME:",
      [...applied.flatMap(({ homeless }) => homeless.map(row)), ...deletions],
      'Where a test is about a missing variable, set it to undefined in env.',
    ),
    newSkips > 0 ? `Warning: the runner skipped ${count(newSkips, 'more test')} after the change than before it.` : '',
    section(
      'Warning: these started something before the change, and nothing after it:',
      silent.map(({ file, line }) => `${shown(file)}:${line}`),
      'Their tests may now be skipped. A step that runs only once, such as a build, is harmless.',
    ),
    section('Unverified, because they started nothing in the run:', unverified.map(row)),
    section('Still unboxed in the last run:', stillUnboxed, 'See `ratchet trace`.'),
    lastRun && stillUnboxed.length === 0 && lastRun.spawns.length > 0 ? 'Every spawn of the last run was boxed.' : '',
    section(
      'Warning: these were saved during a run, and hold an edit that could not be taken back:',
      stuck.map((path) => relativePath(cwd, path)),
    ),
    `${isDryRun ? 'Would migrate' : 'Migrated'} ${count(migrated, 'raw spawn')} in ${count(applied.length, 'file')}; ${left.length} left.`,
  ];
  return blocks.filter(Boolean).join('\n\n');
}

export function nextSteps(account: Account, isVerified: boolean, hasSetup: boolean): string[] {
  const { batches, isDryRun, setup } = account;
  const hasEdits = batches.some(({ steps }) => steps.length > 0);
  return [
    hasEdits && isDryRun && 'Run it without --dry-run, or with --verify "npm test".',
    hasEdits &&
      !isDryRun &&
      `${isVerified ? 'Review' : 'Run the tests, review'} the diff, and commit it with the list.`,
    hasEdits &&
      !setup &&
      !hasSetup &&
      'Run `ratchet fix --setup`. Until then, what the code under test starts has another home than the migrated calls.',
    leftIn(account).length > 0 && 'Migrate what is left by hand, or give it an "allow" entry with a reason.',
  ].filter((step) => step !== false);
}

function leftIn({ plans, refusals }: Account): Plan['left'] {
  return [
    ...plans.flatMap(({ left }) => left),
    ...refusals.flatMap(({ step, reason }) =>
      isPlan(step) ? step.migrated.map((site) => ({ site, reason, remedy: BY_HAND })) : [],
    ),
  ];
}
