import { posix } from 'node:path';
import { isWithin } from '../../packages/config/globs';
import { decodeSource } from '../../packages/files/text';
import { packageFinder } from '../packages';
import type { Project } from '../project';
import { readOne } from '../snapshots/snapshot';

const SET_UP_FILE = /(?:^|\/)(?!global)[^/]*setup[^/]*$/i;
const RUNNER_CONFIG = /\/(?:vitest|jest)\.config\.\w+$/;
const REACHES_OUTSIDE = /\.\.\/|\bextends\b|\bpreset\b|mergeConfig/;

/**
 * Gives the set-up files that may run before a file: those of its package. Configs are code, and are not run. But a
 * folder such as e2e/, whose own runner config names nothing outside it, is out of reach of the set-up files around it.
 */
export function setUpFinder(
  { snapshot, files }: Project,
  isTest: (file: string) => boolean,
): (file: string) => string[] {
  const packageOf = packageFinder(snapshot.paths);
  const setUps = files
    .filter((file) => SET_UP_FILE.test(file) && !isTest(file))
    .map((file) => ({ file, folder: packageOf(file) ?? '' }));
  const islands = snapshot.paths
    .filter((path) => setUps.length > 0 && RUNNER_CONFIG.test(path))
    .filter((path) => !REACHES_OUTSIDE.test(decodeSource(readOne(snapshot, path) ?? Buffer.alloc(0))))
    .map((path) => posix.dirname(path));
  return (file) => {
    const around = islands.filter((island) => isWithin(file, island));
    return setUps
      .filter((setUp) => isWithin(file, setUp.folder) && around.every((island) => isWithin(setUp.file, island)))
      .map((setUp) => setUp.file);
  };
}
