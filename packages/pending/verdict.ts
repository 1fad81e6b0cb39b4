import type { Site } from '../detector/site';
import { account } from './accounting';
import type { Base } from './base';
import { adoptedProblems, deletedListProblem, flawProblem, grownProblems, hiddenProblems } from './growth';
import { looseningsOf } from './loosening';
import { movedProblem, newProblem, unparsableProblem, type Problem } from './problems';
import { staleProblems } from './staleness';
import { standingOf, type Standing, type State } from './standing';

export interface Verdict {
  standing: Standing;
  /** Errors first. */
  problems: Problem[];
}

export interface VerdictOptions {
  strict?: boolean;
  isDefaultBranchPush?: boolean;
}

/** A pure function. Without a base, which includes a first adoption, it holds the source to the list alone. */
export function judge(
  current: State,
  base?: Base,
  { strict, isDefaultBranchPush = false }: VerdictOptions = {},
): Verdict {
  const standing = standingOf(current);
  const accounts = base && account(standing, base);
  const refused = new Set(accounts?.unaccounted);
  const isAdoptable = (site: Site): boolean =>
    accounts !== undefined && current.entries !== undefined && !refused.has(site);
  const problems = [
    ...current.unparsable.map(unparsableProblem),
    ...standing.unlisted.map((site) => newProblem(site, isAdoptable(site))),
    ...[...standing.moved].filter(([site]) => !refused.has(site)).map(([site, entry]) => movedProblem(site, entry)),
    ...staleProblems(current, standing, base, isDefaultBranchPush),
  ];
  if (base && accounts) {
    const severity = strict ? 'error' : 'warning';
    const comparisons = [
      grownProblems(standing, accounts),
      hiddenProblems(current, base, accounts),
      current.entries ? [] : [deletedListProblem()],
      looseningsOf(current.config, base, severity),
      adoptedProblems(standing, accounts, severity),
      base.flaws.map(flawProblem),
    ];
    for (const problem of comparisons.flat()) problems.push(problem);
  }
  return {
    standing,
    problems: problems.sort((a, b) => Number(a.severity === 'warning') - Number(b.severity === 'warning')),
  };
}
