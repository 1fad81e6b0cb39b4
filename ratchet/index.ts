import { DEFAULT_CONFIG } from '../packages/config/config';
import { detect } from '../packages/detector/detect';
import type { Spawn } from '../packages/detector/site';
import { InputError } from '../packages/errors';
import { check as checkProjects } from './commands/check';
import { failure } from './outcome';
import { resultOf, spawnOf } from './reporters/json';
import type { CheckResult } from './result';

export type { Spawn } from '../packages/detector/site';
export type { CheckedSite, CheckProblem, CheckResult } from './result';

export interface CheckOptions {
  cwd?: string;
  /** Report only what concerns these paths. */
  files?: string[];
  /** As --base, or false for --no-base. */
  base?: string | false;
  staged?: boolean;
  strict?: boolean;
}

/** `ratchet check --format json` as a function. Where the CLI exits 2, the result has an `error`. */
export async function check({ cwd = process.cwd(), files = [], ...options }: CheckOptions = {}): Promise<CheckResult> {
  try {
    return resultOf(checkProjects({ ...options, cwd, files }));
  } catch (error) {
    if (error instanceof InputError) return resultOf(failure(cwd, error.message));
    throw error;
  }
}

/** The raw spawns in one file's text. The extension of `file` selects the syntax. Throws if the text does not parse. */
export function findSpawns(text: string, file = 'file.ts'): Spawn[] {
  const { sites, failure: broken } = detect(text, file, DEFAULT_CONFIG);
  if (broken)
    throw new InputError(broken.message, 'Mend the syntax, or give a file name with the right extension.', {
      file,
      ...broken,
    });
  return sites.map(spawnOf);
}
