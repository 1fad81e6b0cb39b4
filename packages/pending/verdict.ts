import type { Allowance } from '../config/config';
import { movedProblem, newProblem, staleAllowProblem, staleProblem, unparsableProblem, type Problem } from './problems';
import { standingOf, type Standing, type State } from './standing';

export interface Verdict {
  standing: Standing;
  problems: Problem[];
}

export function judge(current: State): Verdict {
  const standing = standingOf(current);
  const problems = [
    ...current.unparsable.map(unparsableProblem),
    ...standing.unlisted.map(newProblem),
    ...[...standing.moved].map(([site, entry]) => movedProblem(site, entry)),
    ...standing.stale.map((entry) => staleProblem(entry, standing.superseded.has(entry), 'error')),
    ...unusedAllowances(current).map((allowance) => staleAllowProblem(allowance, 'error')),
  ];
  return { standing, problems };
}

/** A file that does not parse may hold what an entry covers. */
function unusedAllowances({ config, scope, sites, unparsable }: State): Allowance[] {
  if (unparsable.length > 0) return [];
  const used = new Set(sites.flatMap((site) => scope.allowancesFor(site)));
  return config.allow.filter((allowance) => !used.has(allowance));
}
