import { isSourcePath } from '../../packages/config/scope';
import { entryFor, type Entry } from '../../packages/pending/entry';
import type { Standing } from '../../packages/pending/standing';
import type { Project } from '../project';
import { scan } from '../scan';

/** Whether an old entry's call is still raw today, under an exception. It may have been moved or edited since. */
export function excuser({ snapshot, scope, config, cache }: Project, { allowed }: Standing): (entry: Entry) => boolean {
  const paths = new Set(snapshot.paths);
  const excludedFiles = snapshot.paths.filter((path) => isSourcePath(path) && scope.isExcluded(path));
  const excluded = scan(snapshot, excludedFiles, { detector: config, cache }).sites;
  cache?.save();
  const keysOf = ({ file, fingerprint, scope: title, label }: Entry): Record<'same' | 'moved' | 'edited', string> => ({
    same: ['same', file, fingerprint].join('\0'),
    moved: ['moved', title, fingerprint].join('\0'),
    edited: ['edited', file, title, ...label.split(' ', 2)].join('\0'),
  });
  const excused = new Set([...allowed, ...excluded].flatMap((site) => Object.values(keysOf(entryFor(site)))));
  return (entry) => {
    const { same, moved, edited } = keysOf(entry);
    if (!paths.has(entry.file)) return excused.has(moved);
    return !scope.has(entry.file) || excused.has(same) || (entry.scope !== null && excused.has(edited));
  };
}
