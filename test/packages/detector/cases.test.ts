import { expect, test } from 'vitest';
import { detect } from '../../../packages/detector/detect';
import { findSpawns } from '../../../ratchet';
import { CASES } from '../../support/cases';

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

test.each([
  "const e = require('../../node_modules/execa'); e('a')",
  "import { execa } from 'https://esm.sh/execa@9?bundle'; execa('a')",
  "import { spawn } from 'https://deno.land/std@0.177.0/node/child_process.ts'; spawn('a')",
  "import { exec } from 'child_process'; const spy = jest.fn().mockImplementation(exec); spy('a')",
  "import { exec } from 'child_process'; const m = new Map([['a', exec], ['b', log]]); m.get('a')('a'); m.get('b')('b')",
  "import { exec } from 'child_process'; const m = new Map(); m.set('a', exec); m.get(name)('a')",
])('finds one site in %s', (text) => {
  expect(findSpawns(text)).toHaveLength(1);
});

const FAKE = "vi.spyOn(cp, 'exec').mockReturnValue(1)";
const TEST = "it('a', () => cp.exec('a'));";

test.each([
  [0, `beforeEach(() => ${FAKE}); afterEach(() => vi.restoreAllMocks()); describe('a', () => { ${TEST} });`],
  [0, `beforeEach(() => { const spy = vi.spyOn(cp, 'exec'); spy.mockReturnValue(1); }); ${TEST}`],
  [1, `beforeEach(() => vi.spyOn(cp, 'exec')); ${TEST}`],
  [1, `beforeEach(() => { if (a) ${FAKE}; }); ${TEST}`],
  [1, `beforeAll(() => ${FAKE}); ${TEST}`],
  [1, `describe('a', () => { beforeEach(() => ${FAKE}); }); ${TEST}`],
  [1, `beforeEach(() => ${FAKE}); afterAll(() => cp.exec('a'));`],
  [1, `beforeEach(() => ${FAKE}); it('a', () => { vi.restoreAllMocks(); cp.exec('a'); });`],
  [1, `afterEach(() => { ${FAKE}; vi.restoreAllMocks(); cp.exec('a'); });`],
])('a fake in a hook leaves %i sites in %s', (sites, text) => {
  expect(findSpawns(`import cp from 'child_process'; ${text}`)).toHaveLength(sites);
});

test.each([
  ['./index.js', '..'],
  ['./index.js', '../'],
  ['./test/index.js', './x/..'],
  ['.', '../index.js'],
])('the spawner %s is found as %s', (module, specifier) => {
  const options = { builder: 'a', spawners: [{ module, exports: ['run'] }] };
  expect(detect(`require('${specifier}').run('a')`, 'test/a.js', options).sites).toHaveLength(1);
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
