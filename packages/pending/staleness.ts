import type { Allowance } from '../config/config';
import type { Scope } from '../config/scope';
import type { Site } from '../detector/site';
import { standingAt, type Base } from './base';
import type { ListedEntry } from './entry';
import { callInFile, match, SAME_FILE } from './match';
import { staleAllowProblem, staleProblem, type Problem } from './problems';
import type { Standing, State } from './standing';

/** Staleness is an error only for the change that causes it. After a merge, nobody's change has. */
export function staleProblems(
  current: State,
  standing: Standing,
  base: Base | undefined,
  isMerged: boolean,
): Problem[] {
  const excused = base ? excusedEntries(standing, base) : new Set();
  const inherited = new Set(base ? unused(base.config.allow, base.scope, base.sites).map(selectorsOf) : []);
  // A file that does not parse may hold what an allow entry covers.
  const covered = [...current.sites, ...(base?.escaped ?? []), ...(base?.arrived ?? [])];
  const allowances = current.unparsable.length > 0 ? [] : unused(current.config.allow, current.scope, covered);
  return [
    ...standing.stale.map((entry) =>
      staleProblem(entry, standing.superseded.has(entry), isMerged || excused.has(entry) ? 'warning' : 'error'),
    ),
    ...allowances.map((entry) =>
      staleAllowProblem(entry, isMerged || inherited.has(selectorsOf(entry)) ? 'warning' : 'error'),
    ),
  ];
}

function excusedEntries({ stale, superseded }: Standing, base: Base): Set<ListedEntry> {
  const before = standingAt(base);
  const inherited = match(stale, [...before.stale, ...before.moved.values()], SAME_FILE).pairs.keys();
  // A revert brings back a call with its entry. The allow entry for it is all that the revert should need.
  const reverted = new Set(match([...superseded], base.entries, SAME_FILE).left.map(callInFile));
  return new Set([...inherited, ...[...superseded].filter((entry) => reverted.has(callInFile(entry)))]);
}

function unused(allowances: Allowance[], scope: Scope, sites: Site[]): Allowance[] {
  const used = new Set(allowances.length > 0 ? sites.flatMap((site) => scope.allowancesFor(site)) : []);
  return allowances.filter((allowance) => !used.has(allowance));
}

function selectorsOf({ files, command, fingerprint }: Allowance): string {
  return JSON.stringify([files, command, fingerprint]);
}
