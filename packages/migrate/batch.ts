import { join } from 'node:path';
import { withBuilderLoadedFirst } from '../codemod';
import { MANIFEST_FILE, nearestWith, parseManifest } from '../config';
import type { Project } from '../project';
import { changeTo, versionOnDisk, type FileChange } from './change';
import { formatted } from './format';
import type { Neighbours } from './neighbours/neighbours';
import type { Plan } from './plan';
import type { SetupPlan } from './setup/plan-setup';
import { configChangeFor, keepingFor, type Keeping, type Seen } from './variables/keeping';

/** What can be kept or left by itself: one file's migration, or the wiring of the setup entry. */
export type Step = Plan | SetupPlan;

/** Some steps, and the config that they need. */
export interface Batch {
  steps: Step[];
  keeping: Keeping;
  changes: FileChange[];
}

/** A step that was tried and left. */
export interface Refused {
  step: Step;
  /** Completes "Left, because …". */
  reason: string;
  /** In it, {files} stands for all the files that are left for this reason. */
  remedy: string;
}

export interface Work {
  project: Project;
  neighbours: Neighbours;
  /** Whether the runners load the setup entry already. */
  hasSetup: boolean;
}

export function isPlan(step: Step): step is Plan {
  return 'migrated' in step;
}

export async function batchOf(
  { project, neighbours, hasSetup }: Work,
  steps: Step[],
  seen?: Seen,
  command?: string,
): Promise<Batch> {
  const files = steps.filter(isPlan).map(({ file }) => file);
  const isBoxed = hasSetup || steps.some((step) => !isPlan(step) && step.changes.length > 0);
  const keeping = keepingFor(project, neighbours, { files, hasSetup: isBoxed, seen, command });
  const config = steps.length > 0 ? configChangeFor(project, keeping) : undefined;
  const tidied = (change: FileChange): Promise<FileChange> =>
    formatted(change, project.root, neighbours.graph.workspace);
  const byFile = new Map(
    steps.flatMap((step): FileChange[] => (isPlan(step) ? [step] : step.changes)).map((each) => [each.file, each]),
  );
  for (const file of new Set(steps.length > 0 ? keeping.loadedEarly.map(({ source }) => source) : []))
    byFile.set(file, await tidied(loadingBuilderFirst(project, file, byFile.get(file))));
  const changes = [...byFile.values()].filter(({ before, after }) => before?.text !== after.text);
  return {
    steps,
    keeping,
    changes: config ? [...changes, await tidied(config)] : changes,
  };
}

function loadingBuilderFirst({ root, config }: Project, file: string, planned: FileChange | undefined): FileChange {
  const before = planned?.before ?? versionOnDisk(join(root, file));
  const manifest = join(nearestWith(join(root, file, '..'), [MANIFEST_FILE]) ?? root, MANIFEST_FILE);
  const isInModulePackage = parseManifest(versionOnDisk(manifest)?.text ?? '').type === 'module';
  const text = (planned?.after ?? before)?.text ?? '';
  return changeTo(root, file, before, withBuilderLoadedFirst(text, file, config, isInModulePackage));
}
