import { existsSync } from 'node:fs';
import { relativePath } from '../packages/files/disk';
import { filterOutcome, mergeOutcomes, type Outcome } from './outcome';
import { projectRoots, realPath } from './places';
import type { ProjectPlace } from './project';

export interface SurveyOptions {
  cwd: string;
  files: readonly string[];
}

/** Judges each project whole, then narrows the report to the named files. */
export function survey(options: SurveyOptions, judgeProject: (place: ProjectPlace) => Outcome): Outcome {
  const cwd = realPath(options.cwd, '.');
  const files = options.files.map((file) => realPath(cwd, file));
  const outcomes = projectRoots(cwd, files).map((root) => filterOutcome(judgeProject({ root, cwd }), files));
  const outcome = mergeOutcomes(cwd, outcomes);
  // Not an error: a list of changed files holds the deleted ones too.
  const missing = files.filter((file) => !existsSync(file)).map((file) => `No such file: ${relativePath(cwd, file)}`);
  return { ...outcome, notes: [...outcome.notes, ...missing] };
}
