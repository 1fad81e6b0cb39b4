// The variables that runners' configs set for the tests.
import { join, posix } from 'node:path';
import { isSourcePath, isWithin, MANIFEST_FILE } from '../../../packages/config';
import { folderOf } from '../../../packages/io';
import type { ImportGraph, Project } from '../../../packages/project';
import { versionOnDisk } from '../change';
import { valueInJson } from '../setup/data-config';
import { keysUnder } from '../setup/script-config';
import { needsOfEnvFiles } from './env-files';
import { joined, type EarlyNeeds, type Need } from './need';

const DEFINED = /(?<=['"`](?:process|import\.meta)\.env\.)\w+(?=['"`])/g;
const ENV_FROM_FILES = /\benv\s*:\s*(?:\{\s*\.\.\.\s*)?loadEnv\(/;

export function needsInConfigs(project: Project, graph: ImportGraph, paths: string[]): EarlyNeeds {
  const nameOf = (path: string): string => posix.basename(path);
  // vitest reads vite's config only where it has none of its own.
  const isUnread = (path: string): boolean =>
    nameOf(path).startsWith('vite.') &&
    !graph.isImported(path) &&
    paths.some((other) => folderOf(other) === folderOf(path) && nameOf(other).startsWith('vitest.config.'));
  const inOwnFolder = (path: string): EarlyNeeds => {
    const { needs, unread } = needsInConfig(project, graph, path);
    const folder = folderOf(path);
    const hasOwnTests =
      folder !== '' &&
      !graph.isImported(path) &&
      project.files.some((file) => isWithin(file, folder) && graph.isTest(file));
    return { needs: hasOwnTests ? needs.map((need) => ({ ...need, tests: [folder] })) : needs, unread };
  };
  return joined(paths.filter((path) => !isUnread(path)).map(inOwnFolder));
}

function needsInConfig(project: Project, graph: ImportGraph, source: string): EarlyNeeds {
  const text = versionOnDisk(join(project.root, source))?.text ?? '';
  const given = (needs: Need[]): Need[] => needs.map((need) => ({ ...need, isKeptByBox: true }));
  const named = (names: string[]): Need[] => names.map((name) => ({ name, source }));
  if (posix.basename(source) === MANIFEST_FILE) {
    const names = Object.keys({ ...(valueInJson(text, ['ava', 'environmentVariables']) as object) });
    return { needs: given(named(names)), unread: [] };
  }
  if (!isSourcePath(source)) return { needs: [], unread: [] };
  const isOfRunner = /^(?:vite|ava)/.test(posix.basename(source));
  const names = isOfRunner
    ? [...keysUnder(text, source, ['env', 'environmentVariables']), ...(text.match(DEFINED) ?? [])]
    : [];
  const writes = (graph.summaries.get(source)?.envWrites ?? []).filter((each) => !each.isDeletion && !each.isSameAsBox);
  const isComputed = writes.some(({ name }) => name === null);
  const inFiles = needsOfEnvFiles(project, folderOf(source));
  const loaded = isComputed && /loadEnv|dotenv/.test(text) ? inFiles : [];
  return {
    needs: [
      ...given([...named(names), ...(ENV_FROM_FILES.test(text) ? inFiles : [])]),
      ...writes.flatMap(({ name, isUnconditional }) =>
        name === null ? [] : { name, source, isAlwaysSet: isUnconditional },
      ),
      ...loaded,
    ],
    unread: isComputed && loaded.length === 0 ? [source] : [],
  };
}
