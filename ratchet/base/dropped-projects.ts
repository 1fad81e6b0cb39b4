import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { LIST_FILE } from '../../packages/config/config';
import { fixtureFoldersOn, isTestPath } from '../../packages/config/default-scope';
import { isWithin } from '../../packages/config/globs';
import { projectRootOf } from '../../packages/config/root';
import { Repository } from '../../packages/files/git';
import { commit } from '../snapshots/git';
import { findBase } from './find-base';

/** Folders below this one that had a list at the base and still have tests. Deleting a config must not end the check. */
export function droppedProjects(cwd: string, ref: string | false | undefined): string[] {
  const repository = projectRootOf(cwd) === undefined ? Repository.around(cwd) : undefined;
  const id = repository && findBase(repository, ref, process.env).commit;
  if (!repository || !id) return [];
  const { paths } = commit(repository, id);
  const hasTests = (folder: string): boolean =>
    paths.some(
      (path) => isWithin(path, folder) && isTestPath(path.slice(folder.length + 1)) && existsSync(join(cwd, path)),
    );
  return paths
    .filter((path) => path.endsWith(`/${LIST_FILE}`) && fixtureFoldersOn(path).length === 0)
    .map((path) => posix.dirname(path))
    .filter((folder) => projectRootOf(join(cwd, folder)) === undefined && hasTests(folder))
    .map((folder) => join(cwd, folder));
}
