import { posix } from 'node:path';
import { parse } from 'jsonc-parser';
import { fixtureFoldersOn } from '../../config';
import { ANY_SPAWNER, isRelative, modulePath } from '../../detector';
import type { Snapshot } from '../../git';
import { folderOf, joinPath, textOf } from '../../io';
import type { Project } from '../project';
import { reachable } from './edges';
import type { ImportGraph } from './import-graph';
import { spawnersKeyedIn, spawnersMatchedIn, spawnersNamedIn } from './mapped-spawners';

/** A file that may tell a test runner what to load, or what to load in the place of what. It is read, and never run. */
export interface RunnerConfig {
  path: string;
  /** The source files that it names: setup files, and the targets of aliases. */
  named: string[];
  /** Those among them that run before any setup file: a `globalSetup`, or one in mocha's `node-option`. */
  globalSetups: string[];
  /** Those among them that a runner loads. A package script that runs a file by itself loads nothing. */
  preloads: string[];
  namesJest: boolean;
  /** The spawners that it may map to something else. */
  mapped: string[];
  /** Those among them whose very name is the key of one of the runner's own aliases. */
  replaced: string[];
  /** It is a folder's own vitest or Jest config, and takes nothing from outside that folder. */
  standsAlone: boolean;
  usesOneProcess: boolean;
}

const RUNNER = '(?:vitest|vite|jest|mocha|ava|tap|jasmine|karma|playwright|babel)';
export const CONFIG_NAME = new RegExp(
  `^(?:${[
    `\\.?${RUNNER}(?:rc|[\\w.-]*[-_.](?:conf|config|workspace|projects|shared|preset|base))(?:[-_.].*)?`,
    `${RUNNER}[\\w.-]*\\.(?:json|opts)`,
    '(?:vitest|jest)\\.(?!.*(?:setup|teardown))\\w+\\.[cm]?[jt]s',
    'bunfig\\.toml',
    '(?:package|deno|[jt]sconfig.*|import[-_]?map)\\.jsonc?',
  ].join('|')})$`,
);
const MANIFEST_KEYS = ['scripts', 'jest', 'mocha', 'ava', 'tap', 'vitest', 'babel', 'imports', '_moduleAliases'];
const RUNNER_ALIASES = /alias|moduleNameMapper|moduleDirectories|modulePaths|NODE_PATH|resolveId/i;
const OTHER_ALIASES = /"(?:paths|imports)"/;
const AUTOMOCK = /\bautomock['"]?\s*:\s*true|--automock\b/;
const CONFIG_FLAG = /\b(?:jest|vitest|mocha|ava)\b[^&|;"]*? (?:-c|--config)[= ]([\w./-]+)/g;
const REACHES_OUTSIDE = /\.\.\/|\bextends\b|\bpreset\b|mergeConfig/;
const RUNS_FILE_ITSELF = /\b(?:node|tsx|ts-node|zx|(?:bun|deno)(?: run)?) +(?!test )[\w./][\w./-]*/g;
const GLOBAL_SETUP =
  /(?<=\b(?:global-?setup|node-?option)['"]?)(?:\s*:\s*(?:\[[^\]]*\]|.*?(?=,\s*['"]?\w+['"]?\s*:|$))|[= ]\S+)/gim;
const WORD = /[\w@#./-]+/g;

/** Also puts the files that they name in the graph, since a setup file may lie among fixtures. */
export function readRunnerConfigs({ snapshot, config }: Project, graph: ImportGraph): RunnerConfig[] {
  const paths = snapshot.paths.filter(
    (path) =>
      CONFIG_NAME.test(posix.basename(path)) &&
      !/\.(?:md|snap)$/.test(path) &&
      !graph.isTest(path) &&
      fixtureFoldersOn(path).length === 0 &&
      graph.isInFocus(path),
  );
  const texts = new Map(
    [...snapshot.read(paths, () => {})].map(([path, bytes]) => [path, runnerPartOf(path, textOf(bytes))]),
  );
  for (const [path, text] of texts) {
    const others = [...text.matchAll(CONFIG_FLAG)].map(([, name = '']) => joinPath(folderOf(path), name));
    for (const [other, bytes] of snapshot.read(
      others.filter((each) => snapshot.has(each) && !texts.has(each)),
      () => {},
    ))
      texts.set(other, textOf(bytes));
  }
  // A config may take its setup files from a module of any name.
  const imported = reachable(texts.keys(), (node) => graph.certain.from(node)).filter((path) => !texts.has(path));
  for (const [path, bytes] of snapshot.read(imported, () => {}))
    if (/\bsetupFiles\w*\s*:\s*\[/.test(textOf(bytes))) texts.set(path, textOf(bytes));
  const configs = [...texts].map(([path, ownText]): RunnerConfig => {
    const text = ownText + importedTablesOf(path, ownText, snapshot, graph);
    const isTypeScripts = /[jt]sconfig/.test(path);
    const filesIn = (part: string): string[] => [
      ...new Set([...new Set(part.match(WORD))].flatMap((word) => filesNamedBy(word, path, graph))),
    ];
    const mapsNames = RUNNER_ALIASES.test(text) && !isTypeScripts;
    const imports = graph.summaries.get(path)?.imports.specifiers ?? [];
    return {
      path,
      named: isTypeScripts ? [] : filesIn(text),
      globalSetups: filesIn(text.match(GLOBAL_SETUP)?.join(' ') ?? ''),
      preloads: isTypeScripts ? [] : filesIn(text.replace(RUNS_FILE_ITSELF, '')),
      namesJest: /jest|react-scripts/.test(posix.basename(path) + text),
      mapped: AUTOMOCK.test(text)
        ? [ANY_SPAWNER]
        : [
            ...(RUNNER_ALIASES.test(text) || OTHER_ALIASES.test(text)
              ? spawnersNamedIn(text, path, imports, config)
              : []),
            ...(mapsNames ? spawnersMatchedIn(text) : []),
          ],
      replaced: mapsNames ? spawnersKeyedIn(text, path, config) : [],
      standsAlone: /\/(?:vitest|jest)\.config\.\w+$/.test(path) && !REACHES_OUTSIDE.test(text),
      usesOneProcess:
        /mocha|jasmine|bunfig|\bbun test\b/.test(path + text) ||
        /isolate['"]?\s*:\s*false|--no-isolate|isolation=none/.test(text),
    };
  });
  graph.add(configs.flatMap(({ named }) => named));
  return configs;
}

/** A config may import its aliases. This gives the lines of its own imports that could be rows of such a table. */
function importedTablesOf(path: string, text: string, snapshot: Snapshot, graph: ImportGraph): string {
  if (!RUNNER_ALIASES.test(text)) return '';
  const specifiers = graph.summaries.get(path)?.imports.specifiers.filter(isRelative) ?? [];
  const data = specifiers.flatMap((each) => ['', '.json'].map((ending) => joinPath(folderOf(path), each + ending)));
  const imported = [
    ...graph.certain.from(path),
    ...data.filter((each) => each.endsWith('.json') && snapshot.has(each)),
  ];
  return [
    ...snapshot.read(
      imported.filter((each) => !each.endsWith('package.json')),
      () => {},
    ),
  ]
    .flatMap(
      ([, bytes]) => textOf(bytes).match(/^(?!\s*import\b).*:\s*(?:['"`/]|\S*(?:resolve|join|URL)\w*\().*/gm) ?? [],
    )
    .join('\n');
}

/** In a package.json, the entry points and dependencies say nothing about how tests run. */
function runnerPartOf(path: string, text: string): string {
  if (posix.basename(path) !== 'package.json') return text;
  const manifest: Record<string, unknown> = { ...(parse(text) as object) };
  return JSON.stringify(MANIFEST_KEYS.flatMap((key) => (manifest[key] ? { [key]: manifest[key] } : [])));
}

/** A word is tried as a path from the config, as a module name, and last as the end of a path that is put together. */
function filesNamedBy(word: string, config: string, graph: ImportGraph): string[] {
  if (graph.filesNamedLike(word).length === 0 && !graph.workspace.folders.has(word)) return [];
  const path = word.replace(/^\/+/, '');
  for (const specifier of [`./${path}`, path]) {
    const resolution = graph.resolver.resolve(specifier, config);
    if (resolution.type === 'resolved' && resolution.files.length > 0) return resolution.files;
    if (resolution.type === 'unbuilt')
      return graph.filesNamedLike(path).filter((file) => graph.workspace.packageOf(file) === resolution.folder);
  }
  const ending = modulePath(path.replace(/^(?:\.\.?\/)+/, '')).slice(1);
  const isNearby = (file: string): boolean => path.includes('/') || file.startsWith(folderOf(config));
  return /\/|\.[cm]?[jt]sx?$/.test(path)
    ? graph.filesNamedLike(path).filter((file) => modulePath(file).endsWith(ending) && isNearby(file))
    : [];
}
