import { VERSION } from '../../packages/files/manifest';
import type { ProblemKind } from '../../packages/pending/problems';
import { reviewFindings } from './findings';
import type { Reporter } from './reporter';

const RULES: Record<ProblemKind | 'pending', string> = {
  new: 'A raw spawn is neither listed nor allowed',
  pending: 'A listed raw spawn has yet to be migrated',
  stale: 'An entry of the list has no raw spawn',
  'stale-allow': 'An allow entry covers nothing',
  moved: 'A listed raw spawn is now in another file',
  grown: 'The list has an entry that the base does not account for',
  hidden: 'A raw spawn left the scope without a reason',
  loosened: 'The ratchet holds less than it did at the base',
  unparsable: 'A file does not parse',
};

export const sarif: Reporter = (outcome) => {
  const results = reviewFindings(outcome).map(({ kind, level, path, line, column, site, message, identity }) => {
    const region = { startLine: line, startColumn: column, endLine: site?.endLine, endColumn: site?.endColumn };
    const artifactLocation = { uri: path.split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' };
    return {
      ruleId: kind,
      level,
      message: plainMessage(message),
      locations: [{ physicalLocation: { artifactLocation, region } }],
      partialFingerprints: { 'spawnRatchet/v1': identity },
    };
  });
  const rules = Object.entries(RULES).map(([id, text]) => ({ id, shortDescription: { text } }));
  const notifications = outcome.error === undefined ? [] : [{ level: 'error', message: plainMessage(outcome.error) }];
  const run = {
    tool: { driver: { name: 'spawn-ratchet', semanticVersion: VERSION, rules } },
    invocations: [{ executionSuccessful: outcome.error === undefined, toolExecutionNotifications: notifications }],
    columnKind: 'utf16CodeUnits',
    results,
  };
  return `${JSON.stringify({ $schema: 'https://json.schemastore.org/sarif-2.1.0.json', version: '2.1.0', runs: [run] }, null, 2)}\n`;
};

/** In a SARIF message, brackets can make a link and a number in braces is a placeholder. */
function plainMessage(text: string): { text: string } {
  return { text: text.replace(/[[\]]/g, '\\$&').replace(/\{\d+\}/g, '{$&}') };
}
