// The detector's entry points. Each loads the parser only when it has to, since that takes longer than most runs.
import type * as Analyser from './analyse';
import type * as Questions from './analysis';
import type * as Linking from './effects/links';
import type * as Calls from './effects/process-calls';
import type * as Summaries from './effects/summary';
import { mayHoldSite, namesSpawner } from './prefilter';
import type { Detection, DetectorOptions } from './site';

/**
 * The sites in one file's text. `mustParse` skips the prefilter: a listed file that lost its imports to a bad edit
 * must fail, not read as clean.
 */
export function detect(text: string, file: string, options: DetectorOptions, mustParse = false): Detection {
  if (!mustParse && !mayHoldSite(text, options)) return { sites: [] };
  return (require('./analyse') as typeof Analyser).analyse(text.replace(/^\uFEFF/, ''), file, options);
}

export function summarise(text: string, file: string, options: DetectorOptions): Summaries.Summary {
  return (require('./effects/summary') as typeof Summaries).summarise(text, file, options);
}

/** Undefined if the text does not parse, or is past a limit. */
export function analysisOf(text: string, file: string, options: DetectorOptions): Questions.Analysis | undefined {
  return (require('./analysis') as typeof Questions).Analysis.of(text, file, options);
}

export function linksOf(text: string, file: string, options: DetectorOptions, withArguments = false): Linking.Links {
  return (require('./effects/links') as typeof Linking).linksOf(text, file, options, withArguments);
}

/** Undefined if the text does not parse, or is past a limit. */
export function processCallsIn(text: string, file: string, options: DetectorOptions): Calls.ProcessCall[] | undefined {
  // With this word, the prefilter lets every use of the builder through.
  if (!namesSpawner(`${text} env`, options)) return [];
  return (require('./effects/process-calls') as typeof Calls).processCallsIn(text, file, options);
}
