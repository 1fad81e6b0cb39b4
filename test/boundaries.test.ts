import { ESLint } from 'eslint';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from './support/project';

const eslint = new ESLint({ cwd: PACKAGE_ROOT });

test.each([
  ['ratchet/a.ts', "export * from '../packages/io/text';", 'Import packages/io itself'],
  ['ratchet/a.ts', "require('../packages/io/text');", 'Import packages/io itself'],
  ['ratchet/a.ts', "export type A = typeof import('../packages/io/text');", 'Import packages/io itself'],
  ['packages/io/a.ts', "require('../git');", 'io may not import git'],
  ['rules/a.ts', "import '../ratchet';", 'rules may not import ratchet'],
  ['ratchet/reporters/a.ts', "import '../commands/fix';", 'ratchet/reporters may not import ratchet/commands'],
  ['packages/migrate/a.ts', "import '../../ratchet/terminal/terminal';", 'migrate may not import ratchet/terminal'],
  ['packages/guard/a.ts', "process.stderr.write('a');", 'A package returns data'],
  ['packages/detector/a.ts', "import 'ts-morph';", 'Only packages/syntax'],
  ['packages/pending/a.ts', "export { writeWhole } from '../io';", 'pure'],
])('lint refuses this in %s: %s', async (filePath, code, message) => {
  const [{ messages }] = await eslint.lintText(code, { filePath });
  expect(messages.map((each) => each.message).join()).toContain(message);
});
