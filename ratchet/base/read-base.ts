import { posix } from 'node:path';
import { CONFIG_FILE, LIST_FILE, type Config } from '../../packages/config/config';
import { loadOldConfig } from '../../packages/config/load';
import { Scope } from '../../packages/config/scope';
import type { DetectorOptions } from '../../packages/detector/site';
import type { Repository } from '../../packages/files/git';
import { decode } from '../../packages/files/text';
import type { Base, Flaw } from '../../packages/pending/base';
import { resolveConflicts } from '../../packages/pending/conflicts';
import { readList } from '../../packages/pending/list';
import { match, SAME_FILE } from '../../packages/pending/match';
import type { Project } from '../project';
import { scan } from '../scan';
import { commit } from '../snapshots/git';
import { isUnchanged, readOne, type Snapshot } from '../snapshots/snapshot';
import { readOutskirts } from './outskirts';

export interface Comparison {
  project: Project;
  repository: Repository;
  commit: string;
  /** The same kind of snapshot as the project's, of the whole repository. */
  wholeRepository(): Snapshot;
}

/** Undefined when the base has no list. Only files that differ from the project's are read. */
export function readBase(comparison: Comparison): Base | undefined {
  const { project } = comparison;
  const snapshot = snapshotWithList(comparison);
  if (!snapshot) return undefined;
  const flaws: Flaw[] = [];
  const config = readConfig(snapshot, project, flaws);
  const entries = readEntries(snapshot, project, flaws);
  const scope = config === project.config ? project.scope : new Scope(config);

  // A spawner added by this change finds calls that the base already had.
  const detectsAlike = detectorKey(config) === detectorKey(project.config);
  const spawners = [...project.config.spawners, ...(detectsAlike ? [] : config.spawners)];
  const options = { detector: { builder: project.config.builder, spawners }, cache: project.cache };
  const scanned = new Set(project.files);
  const isKnown = (path: string): boolean =>
    detectsAlike && scanned.has(path) && isUnchanged(path, snapshot, project.snapshot);
  const isInBaseScope = (path: string): boolean => (scope === project.scope && scanned.has(path)) || scope.has(path);

  const read = scan(
    snapshot,
    snapshot.paths.filter((path) => !isKnown(path) && isInBaseScope(path)),
    { ...options, listed: listedFiles(entries) },
  );
  flaws.push(...read.unparsable.map(({ file, message }) => ({ file, message })));
  const sites = [...project.sites.filter(({ file }) => isKnown(file) && isInBaseScope(file)), ...read.sites];

  const formerPaths = scope === project.scope ? [] : project.snapshot.paths.filter((path) => scope.has(path));
  const rescanned = formerPaths.filter((path) => !detectsAlike || !scanned.has(path));
  const escaped = match(
    scan(project.snapshot, rescanned, { ...options, detector: config }).sites,
    project.sites,
    SAME_FILE,
  ).left;

  const { left: gained, right: lost } = match(project.sites, sites, SAME_FILE);
  const outskirts =
    gained.length + lost.length > 0 ? readOutskirts(comparison, options, isInBaseScope) : { arrived: [], departed: [] };
  const droppedPaths = formerPaths.filter((path) => !project.scope.isIncluded(path));
  return { config, scope, entries, sites, flaws, escaped, droppedPaths, ...outskirts };
}

/** The base's side of the project, if the project had a list there, under this folder or another. */
function snapshotWithList({ project, repository, commit: id, wholeRepository }: Comparison): Snapshot | undefined {
  const inPlace = commit(repository, id, project.snapshot);
  if (inPlace.paths.includes(LIST_FILE)) return inPlace;
  const before = repository.prefix ? commit(repository.at(''), id) : inPlace;
  const lists = before.paths.filter((path) => posix.basename(path) === LIST_FILE);
  const after = lists.length > 0 ? wholeRepository() : undefined;
  const remains = (path: string): boolean => after !== undefined && readOne(after, path) !== undefined;
  const prefixes = lists.filter((list) => !remains(list)).map((list) => list.slice(0, -LIST_FILE.length));
  // Projects were merged or split, and the files stayed where they were.
  if (prefixes.some((old) => old.startsWith(repository.prefix) || repository.prefix.startsWith(old))) return inPlace;
  const wasOurs = (old: string): boolean =>
    project.files.some((file) => before.blobOf(old + file) && !remains(old + file));
  const moved = prefixes.find(wasOurs);
  return moved === undefined ? undefined : commit(repository.at(moved), id);
}

function readConfig(snapshot: Snapshot, project: Project, flaws: Flaw[]): Config {
  if (isUnchanged(CONFIG_FILE, snapshot, project.snapshot) || !snapshot.blobOf(LIST_FILE)) return project.config;
  const { config, error } = loadOldConfig(readOne(snapshot, CONFIG_FILE), project.config);
  if (error) flaws.push({ file: CONFIG_FILE, message: error });
  return config;
}

function readEntries(snapshot: Snapshot, project: Project, flaws: Flaw[]): Base['entries'] {
  if (project.entries && isUnchanged(LIST_FILE, snapshot, project.snapshot)) return project.entries;
  const bytes = readOne(snapshot, LIST_FILE);
  if (!bytes) return [];
  const { text } = decode(bytes);
  const { list, errors } = readList(text, LIST_FILE);
  if (!errors[0]) return list.entries;
  flaws.push({ file: LIST_FILE, message: errors[0].problem });
  return readList(resolveConflicts(text), LIST_FILE).list.entries;
}

function listedFiles(entries: Base['entries']): Set<string> {
  return new Set(entries.map(({ file }) => file));
}

function detectorKey({ builder, spawners }: DetectorOptions): string {
  return JSON.stringify([builder, spawners]);
}
