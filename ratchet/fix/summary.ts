import { join } from 'node:path';
import { envWritesInText } from '../../packages/codemod/migrate';
import type { Site } from '../../packages/detector/site';
import { relativePath } from '../../packages/files/disk';
import { decodeSource } from '../../packages/files/text';
import { groupBy } from '../../packages/pending/match';
import { describeSite } from '../../packages/pending/problems';
import type { Project } from '../project';
import { printable } from '../reporters/terminal';
import { count } from '../reporters/words';
import type { Importers } from './importers';
import type { Plan } from './plan';

export interface Left {
  site: Site;
  reason: string;
}

export interface FixResult {
  applied: Plan[];
  left: Left[];
}

export function summarise(
  project: Project,
  importers: Importers,
  cwd: string,
  { applied, left }: FixResult,
  isDryRun: boolean,
): string[] {
  const shown = (file: string): string => printable(relativePath(cwd, join(project.root, file)));
  const lines: string[] = [];
  for (const [reason, group] of groupBy(left, (each) => each.reason)) {
    lines.push(`Left, because ${reason}:`);
    for (const { site } of group)
      lines.push(`  ${shown(site.file)}:${site.line}:${site.column}  ${printable(describeSite(site))}`);
    lines.push('');
  }
  const warnings = unseenVariables(project, importers, applied);
  if (warnings.length > 0) {
    lines.push(
      'Warning: migrated calls no longer see what a test sets in its own environment. If a child needs it, pass it in env:',
    );
    for (const { file, line, name } of warnings)
      lines.push(`  ${shown(file)}:${line}  ${printable(name ?? 'a variable with a computed name')}`);
    lines.push('');
  }
  const migrated = applied.reduce((sum, plan) => sum + plan.migrated.length, 0);
  lines.push(
    `${isDryRun ? 'Would migrate' : 'Migrated'} ${count(migrated, 'raw spawn')} in ${count(applied.length, 'file')}; ${left.length} left.`,
  );
  return lines;
}

/** A helper's children also stop seeing what the tests that import it set. */
function unseenVariables(
  { config, snapshot }: Project,
  importers: Importers,
  applied: Plan[],
): { file: string; line: number; name: string | null }[] {
  const texts = new Map(applied.map(({ file, after }) => [file, after.text]));
  const users = new Set(applied.flatMap(({ file }) => importers.testsOf(file)).filter((file) => !texts.has(file)));
  for (const [file, bytes] of snapshot.read([...users])) texts.set(file, decodeSource(bytes));
  return [...texts].flatMap(([file, text]) => envWritesInText(text, file, config).map((write) => ({ file, ...write })));
}
