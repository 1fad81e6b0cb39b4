import { existsSync } from 'node:fs';
import { isTestPath } from '../packages/config/default-scope';
import { isOutside, relativePath } from '../packages/files/disk';
import { filterOutcome, mergeOutcomes, type Outcome } from './outcome';
import { projectRoots, realPath } from './places';
import type { ProjectPlace } from './project';

export interface SurveyOptions {
  cwd: string;
  files: readonly string[];
}

/** Judges each project whole, then narrows the report to the named files. */
export function survey(
  options: SurveyOptions,
  judgeProject: (place: ProjectPlace) => Outcome,
  moreRoots?: (cwd: string) => string[],
): Outcome {
  const cwd = realPath(options.cwd, '.');
  const files = options.files.map((file) => realPath(cwd, file));
  const missing = files.filter((file) => !file.includes('*') && !existsSync(file));
  const notes: string[] = [];
  const outcomes = projectRoots(cwd, files, moreRoots?.(cwd)).map((root) => {
    const outcome = judgeProject({ root, cwd });
    // A misspelt test must not pass as clean, and a deleted one must not fail: so the whole report stands.
    const known = new Set([
      ...outcome.sites.map(({ file }) => file),
      ...outcome.problems.flatMap(({ related }) => related),
    ]);
    const unknown = missing
      .map((file) => relativePath(root, file))
      .find((path) => !isOutside(path) && isTestPath(path) && !known.has(path));
    if (unknown === undefined) return filterOutcome(outcome, files);
    notes.push(`There is no ${unknown}, so this report covers every file.`);
    return outcome;
  });
  const outcome = mergeOutcomes(cwd, outcomes);
  return { ...outcome, notes: [...outcome.notes, ...notes] };
}
