import { LIMITS, megabytes } from '../errors/limits';
import { findAmbientEnv } from './finders/ambient-env';
import { findRawCalls } from './finders/calls';
import { findExports } from './finders/exports';
import type { Finding } from './finders/finding';
import { Flow } from './flow/flow';
import { describe } from './identity/describe';
import { parse } from './parse';
import { pastLimit, type Detection, type DetectorOptions, type ParseFailure } from './site';

export type Reading = { flow: Flow; failure?: undefined } | { flow?: undefined; failure: ParseFailure };

const TOO_LONG = `It is over ${megabytes(LIMITS.parsedLength)}, the limit for a file that names a spawner.`;
const TOO_INTRICATE = 'It is nested too deeply, or is too intricate, to follow.';

// The ESLint rule asks for the sites and then for the codemod of one text.
let last: { text: string; file: string; options: DetectorOptions; reading: Reading } | undefined;

export function read(text: string, file: string, options: DetectorOptions): Reading {
  if (last?.text === text && last.file === file && last.options === options) return last.reading;
  if (text.length > LIMITS.parsedLength) return pastLimit(TOO_LONG);
  last = undefined;
  const reading = withinLimits((): Reading => {
    const { source, failure } = parse(text, file);
    return failure ? { failure } : { flow: new Flow(source, file, options) };
  });
  last = { text, file, options, reading };
  return reading;
}

export function analyse(text: string, file: string, options: DetectorOptions): Detection {
  const { flow, failure } = read(text, file, options);
  return failure
    ? { failure }
    : withinLimits(() => ({ sites: findingsIn(flow).map((finding) => describe(flow, finding)) }));
}

/** For the codemod, which also asks where objects and functions go. */
export function completeFlow(text: string, file: string, options: DetectorOptions): Flow | undefined {
  const { flow } = read(text, file, options);
  return flow && withinLimits((): Reading => ({ flow: flow.complete() })).flow;
}

/** Our own limits throw what a stack overflow does. */
function withinLimits<Result>(work: () => Result): Result | { flow?: undefined; failure: ParseFailure } {
  try {
    return work();
  } catch (error) {
    if (error instanceof RangeError) return pastLimit(TOO_INTRICATE);
    throw error;
  }
}

/** In source order, one for each node. */
export function findingsIn(flow: Flow): Finding[] {
  const { findings, configuring } = findRawCalls(flow);
  const all = [...findAmbientEnv(flow), ...findExports(flow, configuring), ...findings];
  const byNode = new Map(all.map((finding) => [finding.node, finding]));
  return [...byNode.values()].sort((a, b) => a.node.pos - b.node.pos || a.node.end - b.node.end);
}
