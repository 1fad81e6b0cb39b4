import type * as Analyser from './analyse';
import { namesSpawner } from './prefilter';
import type { Detection, DetectorOptions } from './site';

let beforeLoading: (() => void) | undefined;

/** For a program that has the process to itself, and wants to prepare it only if a file needs parsing. */
export function beforeLoadingParser(prepare: () => void): void {
  beforeLoading = prepare;
}

/**
 * The sites in one file's text. `mustParse` skips the prefilter: a listed file that lost its imports to a bad edit
 * must fail, not read as clean.
 */
export function detect(text: string, file: string, options: DetectorOptions, mustParse = false): Detection {
  if (!mustParse && !namesSpawner(text, options)) return { sites: [] };
  // Loading the parser takes longer than the rest of a typical run.
  beforeLoading?.();
  beforeLoading = undefined;
  const { analyse } = require('./analyse') as typeof Analyser;
  return analyse(text.replace(/^\uFEFF/, ''), file, options);
}
