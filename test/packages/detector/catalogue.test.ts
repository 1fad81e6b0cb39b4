import { expect, test } from 'vitest';
import { findSpawns } from '../../../ratchet';

const linesIn = (text, file = 'a.test.ts') => findSpawns(text, file).map(({ line }) => line);
const BUILDER = "import { env } from 'spawn-ratchet/hermetic';";

// The module, what is imported, a raw call, and the same call by its recipe.
test.each([
  ['@malept/cross-spawn-promise', '{ spawn }', "spawn('a', [])", "spawn('a', [], { env: env() })"],
  ['@expo/spawn-async', 'run', "run('a', [])", "run('a', [], { env: { ...env(), A: '1' } })"],
  ['spawn-please', 'run', "run('a', [], { env: env() })", "run('a', [], {}, { env: env() })"],
  ['child-process-promise', '{ exec }', "exec('a')", "exec('a', { env: env() })"],
  ['mz/child_process', 'cp', "cp.exec('a')", "cp.exec('a', { env: env() })"],
  ['@actions/exec', '{ getExecOutput }', "getExecOutput('a')", "getExecOutput('a', [], { env: env() })"],
  ['simple-git', '{ simpleGit }', 'simpleGit().status()', 'simpleGit().env(env()).status()'],
  ['dax-sh', '$', '$`a`.env(env())', '$`a`.clearEnv().env(env())'],
  ['cli-testing-library', '{ render }', "render('a')", "render('a', [], { spawnOpts: { env: env() } })"],
  ['tap', 't', "t.test('a', (t) => t.spawn('a', []))", "t.spawn('a', [], { env: env() })"],
  [
    '@modelcontextprotocol/sdk/client/stdio.js',
    '{ StdioClientTransport }',
    "new StdioClientTransport({ command: 'a' })",
    "new StdioClientTransport({ command: 'a', env: env() })",
  ],
])('%s is a site until it follows its recipe', (module, names, raw, boxed) => {
  expect(linesIn(`${BUILDER} import ${names} from '${module}';\n${raw};\n${boxed};`)).toEqual([2]);
});

test.each([
  "import fs from 'mz/fs'; fs.exec('a')",
  "import t from 'tap'; t.test('spawn', (t) => t.equal(1, 1))",
  "import { Client } from '@modelcontextprotocol/sdk/client/index.js'; new Client('StdioClientTransport')",
  "import { chromium } from 'playwright'; chromium.launch()",
])('%s starts nothing', (text) => {
  expect(linesIn(text)).toEqual([]);
});

test.each([
  [1, 'runWith(exec)'],
  [1, 'new Runner({ tools: [exec] })'],
  [1, 'export const tools = new Map([["a", exec]])'],
  [1, 'export class Tools { static run = exec }'],
  [1, 'export namespace Tools { export const run = exec }'],
  [1, 'export default () => ({ exec })'],
  [0, 'expect(exec).toHaveBeenCalled()'],
  [0, 'vi.mocked(exec).mockReturnValue(1)'],
  [0, 'const kept = [exec]'],
])('a spawner is %i site in %s', (sites, text) => {
  expect(linesIn(`import { exec } from 'child_process'; ${text}`)).toHaveLength(sites);
});

test.each(['a', 'preset', 'restored', 'mockRestore'])('a variable called %s changes nothing', (name) => {
  const text = `import cp from 'child_process';
    it('a', () => { vi.spyOn(cp, 'exec').mockReturnValue(1); const ${name} = 1; cp.exec('a'); });
    it('b', () => { const ${name} = cp.exec; ${name}('b'); });`;
  expect(linesIn(text)).toEqual([3]);
});

test('a Flow file keeps its positions', () => {
  const text = `// @flow
import typeof Fs from 'fs';
opaque type Id: string = string;
const { exec } = require('child_process');
function run(line: ?string, options: {| +cwd: string |}) { return (exec(line): any); }`;
  expect(findSpawns(text, 'a.js')).toMatchObject([{ line: 5, column: 68 }]);
});

test("Flow's component syntax is read", () => {
  expect(linesIn("// @flow\ncomponent Page(a: string) {\n  require('child_process').exec(a);\n}", 'a.js')).toEqual([3]);
});

test('import source is read', () => {
  expect(linesIn("import source wasm from './a.wasm';\nrequire('child_process').exec('a')")).toEqual([2]);
});
