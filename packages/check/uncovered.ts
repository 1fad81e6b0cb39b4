import { CONFIG_FILE, DEFAULT_SCOPE, type Config } from '../config';
import { count } from '../io';
import type { Uncovered } from '../project';

/** The lines that name test code outside the scope, and the `include` that would take it in. */
export function uncoveredLines(uncovered: Uncovered[], config: Config): string[] {
  if (uncovered.length === 0) return [];
  return [
    'These files start processes and may be test code, but are outside the scope:',
    ...uncovered.map(({ file, sites, why }) => `  ${file}  ${count(sites, 'raw spawn')}; ${why}`),
    `To take them in, put this in ${CONFIG_FILE}. To say that one is no test code, give it an "exclude" entry.`,
    `  ${includeLine(uncovered, config)}`,
  ];
}

export function includeLine(uncovered: Uncovered[], { include = [DEFAULT_SCOPE] }: Config): string {
  return `"include": [${[...include, ...uncovered.map(({ file }) => file)].map((each) => JSON.stringify(each)).join(', ')}]`;
}
