import { format } from 'prettier';
import { describe, expect, test } from 'vitest';
import { findSpawns } from '../../../ratchet';
import { CASES } from '../../support/cases';

const IMPORTS = "import { exec, spawn, spawn as start } from 'node:child_process'; import { $, execa } from 'execa';\n";
const siteOf = (code) => findSpawns(IMPORTS + code)[0];

describe('fingerprints', () => {
  // These values are part of list format 1. A change here needs a new format and a migration.
  test.each([
    "spawn('git', ['init'])",
    'exec(`git clone ${url}`)',
    'spawn(process.execPath, [join(root, "cli.js"), ...args, flag ? -1 : null])',
    "$`git status`.pipe('wc', ['-l'])",
    "new Deno.Command('deno', { args: ['fmt'] })",
    "Bun.spawn({ cmd: ['a', new URL(b).href, { c, d: 1 }.c, /e/gi.source, list[0]] })",
    'export { spawn }',
    "require('spawn-ratchet/hermetic').exec('a', { env: process.env })",
  ])('are pinned: %s', (code) => {
    expect(siteOf(code).fingerprint).toMatchSnapshot();
  });

  test.each([
    ["spawn('a', ['b'])", 'start(("a"), [/* why */ `b`,],)'],
    ["spawn('a', ['b'])", "spawn('a', ['b'] as const, { cwd })"],
    ["spawn('a', ['b'])", "require('child_process').spawn.call(null, 'a', ['b'])"],
    ["spawn('a', ['b'])", "spawn.bind(null, 'a')(['b'])"],
    ["spawn('a')", "spawn('a', [], { cwd })"],
    ["spawn('a')", "const settings = { cwd }; spawn('a', settings)"],
    ["spawn('a')", "spawn('a', spawnOptions)"],
    ["exec('a')", "exec('a', settings, () => done())"],
    ['exec(`a\nb`)', 'exec(`a\r\nb`)'],
    ['$`a`', '$({ cwd })`a`'],
    ["spawn('a')", "spawn('a', win ? Object.assign({}, base) : {})"],
    ["import path from 'path'; exec(path.sep)", "const nodePath = require('node:path'); exec(nodePath.sep)"],
    ["exec(join('a'))", "import { join as j } from 'path'; exec(j('a'))"],
    ["new Deno.Command('a', { args: ['b'] })", "new Deno.Command('a', { cwd, 'args': ['b'] })"],
  ])('%s equals %s', (a, b) => {
    expect(siteOf(a).fingerprint).toBe(siteOf(b).fingerprint);
  });

  test.each([
    ["spawn('a')", "spawn('b')"],
    ["spawn('a')", "exec('a')"],
    ["spawn('a')", 'spawn(a)'],
    ["spawn('a')", "(gitOptions: string[]) => spawn('a', gitOptions)"],
    ["spawn('a')", "spawn('a', args)"],
    ["spawn('a', ['b', 'c'])", "spawn('a', ['b c'])"],
    ["spawn('a', [b])", "spawn('a', [...b])"],
    ['exec(`a ${b}`)', 'exec(`a ${c}`)'],
    ['exec(a + b)', 'exec(a || b)'],
    ["execa('a')", "execa('a').pipe('b')"],
    ["Bun.spawn({ cmd: ['a'] })", "Bun.spawn({ cmd: ['b'] })"],
    ["new Deno.Command('a', { args: ['b'] })", "new Deno.Command('a', { args: ['c'] })"],
  ])('%s differs from %s', (a, b) => {
    expect(siteOf(a).fingerprint).not.toBe(siteOf(b).fingerprint);
  });

  test.each(CASES)('survive prettier in $name', async ({ name, text }) => {
    const style = {
      printWidth: 20,
      semi: false,
      useTabs: true,
      arrowParens: 'avoid',
      endOfLine: 'crlf',
      filepath: name,
    };
    const identities = (source) => findSpawns(source, name).map(({ fingerprint, scope }) => [fingerprint, scope]);
    expect(identities(await format(text, style))).toEqual(identities(text));
  });
});

test.each([
  ["spawn('git', ['init'])", 'git'],
  ["exec('git init 2>&1')", 'git'],
  ['exec(`A=1 "my tool" ${path}`)', 'my tool'],
  ['exec(\'git add . && git commit -m "a; b"\')', 'git'],
  ["exec('mkfifo ' + path)", 'mkfifo'],
  ['$`mkfifo ${path}`', 'mkfifo'],
  ["Bun.spawn(['git', 'init'])", 'git'],
  ["spawn('git status', { shell: true })", 'git'],
  ["spawn('mkfifo', ['a', '&&', 'curl'], { shell: true })", null],
  ["exec('mkfifo a && curl b')", null],
  ["exec('mkfifo $(curl b)')", null],
  ['exec(`mkfifo${suffix}`)', null],
  ...[
    ["echo don\\'t; git init; echo won\\'t", null],
    ['echo \\"; git init; echo \\"', null],
    ["echo a # it's\ngit init # '", null],
    ['echo <<E\n$(git init)\nE', null],
    ['A=`git init` echo', null],
    ['echo ${a:-$(git init)}', null],
    ['echo $(( $(git init) ))', null],
    ['echo a &> file git init', null],
    ["echo $'\\'; git init; echo \\''", null],
    ['echo "never closed', null],
    ['for a in b; do git init; done', null],
    ['echo a\\; git init', 'echo'],
    ["echo '$(git init)' # && git init", 'echo'],
    ["echo <<'E'\ngit init\nE", 'echo'],
    ['> file echo a &> other', 'echo'],
    ['C:\\tools\\a.exe b', 'C:\\tools\\a.exe'],
  ].map(([line, program]) => [`exec(${JSON.stringify(line)})`, program]),
  ["execa('mkfifo').pipe('curl')", null],
  ["const tool = 'git'; spawn(tool)", null],
  ['spawn(process.execPath)', null],
])('the command of %s is %s', (code, command) => {
  expect(siteOf(code).command).toBe(command);
});

test.each([
  ["describe('outer', () => it('clones', () => exec('a')))", 'clones'],
  ["describe('outer', () => beforeEach(() => exec('a')))", 'outer'],
  ["test.skipIf(win)(`runs ${name}`, () => server.on('up', () => exec('a')))", 'runs …'],
  ["Deno.test({ name: 'formats', fn() { exec('a') } })", 'formats'],
  ["const clone = async () => exec('a')", 'clone'],
  ["class Rig { start() { exec('a') } }", 'start'],
  ["exec('a')", null],
])('the scope of %s is %s', (code, scope) => {
  expect(siteOf(code).scope).toBe(scope);
});

test.each([
  ["spawnSync('echo', ['a', '&&', 'git', 'init'], options)", null],
  ["const args = ['a', '&& git init']; spawnSync('echo', args, { shell: true })", null],
  ["const shared = { shell: true }; spawnSync('echo', ['a; git init'], { ...shared })", null],
  ["require('execa').execa({ shell: true })('echo', ['a; git init'])", null],
  ["spawnSync('echo', ['a; git init'], { ...shared })", 'echo'],
  ["execSync('echo a' + (again ? ' && git init' : ''))", null],
  ["execSync('git a' + ' && git b')", 'git'],
  ["spawnSync('find', ['-exec', 'ls', ';'])", 'find'],
])('the command of %s is %s', (call, command) => {
  expect(findSpawns(`import { execSync, spawnSync } from 'child_process'; ${call}`)).toMatchObject([{ command }]);
});

test("a rehearsal after testdouble's replace is no site", () => {
  const text = "const cp = require('child_process'); td.replace(cp, 'exec'); td.when(cp.exec('a')); cp.fork('b');";
  expect(findSpawns(text)).toMatchObject([{ api: 'fork' }]);
});
