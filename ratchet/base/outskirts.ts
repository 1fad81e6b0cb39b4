import { posix } from 'node:path';
import { isWithin } from '../../packages/config/globs';
import { nestedRootsIn } from '../../packages/config/root';
import { isSourcePath } from '../../packages/config/scope';
import type { Site } from '../../packages/detector/site';
import { ANY_FILE, match, SAME_FILE } from '../../packages/pending/match';
import { scan, type ScanOptions } from '../scan';
import { commit } from '../snapshots/git';
import { changedPaths, type Snapshot } from '../snapshots/snapshot';
import type { Comparison } from './read-base';

export interface Outskirts {
  /** Calls that appeared outside the scope. */
  arrived: Site[];
  /** Calls that vanished from outside the scope. */
  departed: Site[];
}

/** What a change did to the calls outside the scope, anywhere in the repository. Paths are relative to the project. */
export function readOutskirts(
  comparison: Comparison,
  options: ScanOptions,
  wasInScope: (path: string) => boolean,
): Outskirts {
  const { project, repository } = comparison;
  const after = repository.prefix ? comparison.wholeRepository() : project.snapshot;
  const before = commit(repository.at(''), comparison.commit, after);
  const root = repository.prefix.slice(0, -1);
  const local = (path: string): string => posix.relative(`/${root}`, `/${path}`);
  // A sibling project answers for the calls that arrive in it.
  const siblings = nestedRootsIn(after.paths).filter((folder) => !isWithin(root, folder) && !isWithin(folder, root));
  const changed = changedPaths(before, after).filter(isSourcePath);

  const sitesIn = (snapshot: Snapshot, isInScope: (path: string) => boolean): Site[] => {
    const paths = changed.filter((path) => !isWithin(path, root) || !isInScope(local(path)));
    return scan(snapshot, paths, options).sites.map((site) => ({ ...site, file: local(site.file) }));
  };
  const now = sitesIn(after, (path) => project.scope.has(path));
  const { left: arrived, right: departed } = match(now, sitesIn(before, wasInScope), [...SAME_FILE, ...ANY_FILE]);
  return {
    arrived: arrived.filter(({ file }) => !siblings.some((folder) => isWithin(posix.join(root, file), folder))),
    departed,
  };
}
