import { expect, test } from 'vitest';
import { detect } from '../../dist/packages/detector/detect.js';
import { findSpawns } from '../../dist/ratchet/index.js';
import { CASES } from '../support/cases';

test.each(CASES)('$name gives exactly its marked lines', ({ name, text, lines }) => {
  expect(findSpawns(text, name).map(({ line }) => line)).toEqual(lines);
});

test.each(['js', 'jsx', 'mjs', 'cjs', 'ts', 'tsx', 'mts', 'cts'])('reads .%s', (extension) => {
  expect(findSpawns("#!/usr/bin/env node\nrequire('child_process').exec('a')", `a.${extension}`)).toMatchObject([
    { line: 2, column: 1, endLine: 2, endColumn: 35, kind: 'call', module: 'child_process', api: 'exec' },
  ]);
});

test.each([
  ["import e from 'execa'; e('a')", 'execa', 'default'],
  ["import e from 'execa'; e.sync('a')", 'execa', 'sync'],
  ["import { $ } from 'execa'; $.sync`a`", 'execa', '$.sync'],
  ["import * as p from '@lydell/node-pty'; p.spawn('a')", '@lydell/node-pty', 'spawn'],
  ["import { spawn } from 'bun'; spawn(['a'])", 'Bun', 'spawn'],
  ["new Deno.Command('a')", 'Deno', 'Command'],
  ["export * from 'child_process'", 'child_process', '*'],
])('names %s', (text, module, api) => {
  expect(findSpawns(text)).toMatchObject([{ module, api }]);
});

test("follows the config's spawners and builder, by package name or by path", () => {
  const options = {
    builder: './test/support/box.ts',
    spawners: [
      { module: '@acme/exec', exports: ['run', 'default'] },
      { module: './src/shell/index.ts', exports: ['sh'] },
    ],
  };
  const linesOf = (...lines) => detect(lines.join('\n'), 'test/unit/a.ts', options).sites.map(({ line }) => line);
  expect(linesOf("import go, { run, quote } from '@acme/exec';", "run('a');", "quote('a');", "go('a');")).toEqual([
    2, 4,
  ]);
  expect(linesOf("import { sh } from '../../src/shell';", "sh('a');")).toEqual([2]);
  expect(linesOf("import { sh } from './src/shell';", "sh('a');")).toEqual([]);
  expect(
    linesOf("import { spawn } from '../support/box.js';", "spawn('a');", "spawn('a', { env: process.env });"),
  ).toEqual([3]);
});

test('refuses text that the parser would recover from', () => {
  expect(() => findSpawns("import { exec } from 'child_process';\nif (a { exec('a') }", 'a.ts')).toThrow('a.ts:2:7:');
});

test('reads long chains and cycles without hanging', () => {
  const aliases = Array.from({ length: 3000 }, (_, index) => `var a${index} = a${index + 1};`).join('\n');
  const cycles =
    'let s = a0; s = s.bind(null, s); let o = { ...p, s }; let p = { ...o }; let e = require("shelljs"); e = e.ls();';
  const text = `${aliases}\nvar a3000 = require('child_process').exec;\n${cycles}\np.s(${"'a' + ".repeat(2000)}'a');`;
  expect(findSpawns(text, 'a.js')).toHaveLength(1);
});
