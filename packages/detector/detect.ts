import type * as Analyser from './analyse';
import { namesSpawner } from './prefilter';
import type { Detection, DetectorOptions } from './site';

/**
 * The sites in one file's text. `mustParse` skips the prefilter: a listed file that lost its imports to a bad edit
 * must fail, not read as clean.
 */
export function detect(text: string, file: string, options: DetectorOptions, mustParse = false): Detection {
  if (!mustParse && !namesSpawner(text, options)) return { sites: [] };
  // Loading the parser takes longer than the rest of a typical run.
  const { analyse } = require('./analyse') as typeof Analyser;
  return analyse(text.replace(/^\uFEFF/, ''), file, options);
}
