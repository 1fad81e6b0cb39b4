// What a traced run did, as far as a migration must leave it alone.
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { diffLines } from 'diff';
import type { Site } from '../../detector';
import { groupBy } from '../../io';
import { SourceLines, type SpawnRecord } from '../../tracer';
import type { Plan } from '../plan';
import type { Limits, TestRun } from './verify-command';

interface Spawned extends SpawnRecord {
  /** A file of the project, or a package in brackets. */
  file: string;
  line: number;
}

export interface Difference {
  file: string;
  /** Completes "Left, because …". */
  reason: string;
  lostVariables: string[];
}

/** A box filters this one, and passes on what is harmless. */
const NOT_COMPARED = 'NODE_OPTIONS';
/** How runners put it: `2 skipped`, `2 tests skipped`, `2 pending`, `skipped 2` or `skip: 2`. */
const SKIP_COUNT = /\b(\d+) (?:tests? )?(?:skipped|pending)\b|\bskip(?:ped|:) (\d+)\b/g;

export class Behaviour {
  readonly spawns: Spawned[];
  /** How many tests the runner says that it skipped. */
  readonly skips: number;
  private readonly byFile: Map<string, Spawned[]>;

  constructor(
    { records, output }: TestRun,
    private readonly root: string,
  ) {
    // vitest and Jest count the files first, and then the tests.
    const [, before, after] = [...stripVTControlCharacters(output).matchAll(SKIP_COUNT)].at(-1) ?? [];
    this.skips = Number(before ?? after ?? 0);
    const lines = new SourceLines(root);
    this.spawns = records.counted.flatMap(({ record }) => {
      if (record.type !== 'spawn') return [];
      const at = record.frames[0] ? lines.of(record.frames[0]) : { file: `(${record.library ?? 'node'})`, line: 0 };
      return { ...record, ...at, variables: record.variables.filter((name) => name !== NOT_COMPARED) };
    });
    this.byFile = groupBy(this.spawns, ({ file }) => file);
  }

  /** The calls that started nothing. They may be mocked, so no run can speak for them. */
  unseen(sites: Site[]): Site[] {
    const ran = ({ file, line, endLine }: Site): boolean =>
      this.byFile.get(file)?.some((spawn) => line <= spawn.line && spawn.line <= endLine) ?? false;
    return sites.filter((site) => site.kind !== 'export' && !ran(site));
  }

  /** The places that started something in this run, and nothing in a later one, after these edits. */
  silentIn(later: Behaviour, plans: Plan[]): { file: string; line: number }[] {
    const edits = new Map(plans.map((plan) => [plan.file, plan]));
    return [...this.byFile].flatMap(([file, spawns]) => {
      const plan = edits.get(file);
      const linesAfter = plan && lineMap(plan.before?.text ?? '', plan.after.text);
      const ranLater = new Set(later.byFile.get(file)?.map(({ line }) => line));
      return [...new Set(spawns.map(({ line }) => line))]
        .map((line) => (linesAfter ? (linesAfter[line] ?? []) : [line]))
        .flatMap((lines) => (lines[0] && !lines.some((line) => ranLater.has(line)) ? { file, line: lines[0] } : []));
    });
  }

  /** For the run after some edits, where this is the run before them. */
  limitsFor(plans: Plan[]): Limits {
    const absolute = (file: string): string => join(this.root, file).replaceAll('\\', '/');
    const refused = plans.flatMap(({ file, before, after, migrated }) => {
      const linesAfter = lineMap(before?.text ?? '', after.text);
      const ran = new Set(this.byFile.get(file)?.flatMap(({ line }) => linesAfter[line] ?? []));
      return this.unseen(migrated)
        .flatMap(({ line, endLine }) => linesAfter.slice(line, endLine + 1).flat())
        .filter((line) => !ran.has(line))
        .map((line) => ({ file: absolute(file), line, endLine: line }));
    });
    const required = [...groupBy(this.spawns, ({ file, program }) => `${absolute(file)}\0${program}`)].map(
      ([key, group]) => {
        const inEvery = group[0]?.variables.filter((name) => group.every(({ variables }) => variables.includes(name)));
        return [key, inEvery ?? []] as const;
      },
    );
    return { refused, required: Object.fromEntries(required.filter(([, names]) => names.length > 0)) };
  }

  /** How a later run differs, file by file. Counts are not compared, since retries and polling change them. */
  differencesIn(later: Behaviour): Difference[] {
    return [...new Set([...this.byFile.keys(), ...later.byFile.keys()])].flatMap((file): Difference | [] => {
      const [before = [], after = []] = [this, later].map(({ byFile }) => byFile.get(file));
      const only = (pick: (spawn: Spawned) => string | string[], some: Spawned[], others: Spawned[]): string[] => {
        const known = new Set(others.flatMap(pick));
        return [...new Set(some.flatMap(pick))].filter((name) => !known.has(name)).sort();
      };
      if (after.some(({ refusedFor }) => refusedFor?.length === 0))
        return {
          file,
          lostVariables: [],
          reason: 'a call that started nothing before tried to start a process, so it may have been mocked',
        };
      const [gone, added] = [
        only(({ program }) => program, before, after),
        only(({ program }) => program, after, before),
      ];
      const refusedFor = after.flatMap((spawn) => spawn.refusedFor ?? []);
      const lostVariables = [
        ...new Set(
          refusedFor.length > 0 || gone.length > 0 ? refusedFor : only(({ variables }) => variables, before, after),
        ),
      ];
      if (lostVariables.length > 0)
        return { file, lostVariables, reason: `the children of ${file} lost ${lostVariables.join(', ')}` };
      const changes = [
        gone.length > 0 && `no longer started ${gone.join(', ')}`,
        added.length > 0 && `also started ${added.join(', ')}`,
      ];
      return gone.length + added.length > 0
        ? { file, lostVariables, reason: `${file} ${changes.filter(Boolean).join(', and ')}` }
        : [];
    });
  }
}

/** For each line of the old text, counted from 1, the lines of the new text that it may have become. */
function lineMap(before: string, after: string): number[][] {
  const map: number[][] = [[]];
  let next = 1;
  const parts = diffLines(before, after);
  parts.forEach(({ added, removed, count }, at) => {
    const replacement = removed && parts[at + 1]?.added ? (parts[at + 1]?.count ?? 0) : 0;
    for (let line = 0; !added && line < count; line++) {
      const isOneToOne = !removed || replacement === count;
      map.push(isOneToOne ? [next + line] : Array.from({ length: replacement }, (_, offset) => next + offset));
    }
    if (!removed) next += count;
  });
  return map;
}
