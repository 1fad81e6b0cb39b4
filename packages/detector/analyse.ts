import { findAmbientEnv } from './finders/ambient-env';
import { findRawCalls } from './finders/calls';
import { findExports } from './finders/exports';
import type { Finding } from './finders/finding';
import { Flow } from './flow/flow';
import { describe } from './identity/describe';
import { parse } from './parse';
import type { Detection, DetectorOptions } from './site';

export function analyse(text: string, file: string, options: DetectorOptions): Detection {
  try {
    const { source, failure } = parse(text, file);
    if (failure) return { failure };
    const flow = new Flow(source, file, options);
    return { sites: findingsIn(flow).map((finding) => describe(flow, finding)) };
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { failure: { line: 1, column: 1, message: 'The code is nested too deeply to read.' } };
  }
}

/** In source order, one for each node. */
export function findingsIn(flow: Flow): Finding[] {
  const { findings, configuring } = findRawCalls(flow);
  const all = [...findAmbientEnv(flow), ...findExports(flow, configuring), ...findings];
  const byNode = new Map(all.map((finding) => [finding.node, finding]));
  return [...byNode.values()].sort((a, b) => a.node.pos - b.node.pos || a.node.end - b.node.end);
}
