import type { Rule } from 'eslint';
import type * as Codemod from '../packages/codemod/migrate';
import type { Site } from '../packages/detector/site';
import type { Analysis } from './analysis';

export const SUGGESTION_MESSAGES = { migrate: "Move this file's raw spawns to the hermetic builder.{{warning}}" };

const migrations = new WeakMap<Analysis, Codemod.Migration>();

/** A suggestion, not a fix: the child's environment changes, so a person must ask for it. */
export function suggestionsFor(site: Site, analysis: Analysis, text: string): Rule.SuggestionReportDescriptor[] {
  const { config, scope } = analysis.project;
  const { migrate } = require('../packages/codemod/migrate') as typeof Codemod;
  const migration = migrations.get(analysis) ?? migrate(text, analysis.file, config, (each) => scope.allows(each));
  migrations.set(analysis, migration);
  if (!migration.migrated.some(({ line, column }) => line === site.line && column === site.column)) return [];
  const names = migration.envWrites.flatMap(({ name }) => name ?? []);
  return [
    {
      messageId: 'migrate',
      data: { warning: names.length > 0 ? ` The children will no longer see ${names.join(', ')}.` : '' },
      fix: () =>
        migration.edits.map(({ start, end, text: replacement }) => ({ range: [start, end], text: replacement })),
    },
  ];
}
