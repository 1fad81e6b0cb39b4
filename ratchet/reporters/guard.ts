import { CONFIG_FILE } from '../../packages/config';
import type { Evidence } from '../../packages/guard';
import { count } from '../../packages/io';
import { describeLeaks } from '../../packages/processes';
import { section } from '../terminal/sections';

/** What makes `guard` fail, with or without --strict. */
export function findingsOf(
  { ending: { hasTimedOut, survivors }, excesses, decoyWrites, deniedPrograms }: Evidence,
  timeout: number | undefined,
): string[] {
  const ended = `${count(survivors.length, 'process', 'processes')}:\n${describeLeaks(survivors)}`;
  return [
    hasTimedOut && `The run timed out after ${timeout} s. Ended ${ended}`,
    !hasTimedOut &&
      survivors.length > 0 &&
      `The run left something alive. Ended ${ended}\nStop what a test starts, and wait for it to exit.`,
    ...[...excesses].map(
      ([{ pattern, most }, excess]) =>
        `${count(excess.length, 'process that matches', 'processes that match')} ${pattern} lived at once, and --max-procs allows ${most}:\n${describeLeaks(excess)}`,
    ),
    section(
      'The run tried to start programs that are denied:',
      deniedPrograms,
      'Fake them in the tests. `ratchet trace` names the lines that start them.',
    ),
    section(
      "The run wrote to the decoys, and so would to a developer's home or repository:",
      decoyWrites,
      `Run \`ratchet fix --setup\`. If the runner itself wrote these, list them in ${CONFIG_FILE}: "hostile": { "excuse": [{ "files": "~/…", "reason": "…" }] }`,
    ),
  ].filter((finding): finding is string => !!finding);
}
