import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { spawn } from 'spawn-ratchet/hermetic';
import { expect, test } from 'vitest';
import { withPackages } from '../../support/consumer';
import { slow } from '../../support/full-suite';
import { adopted, CLI, CONFIG } from '../../support/project';

const A = 'test/a.test.js';
const calling = (...lines) => ["const { execSync } = require('node:child_process');", ...lines, ''].join('\n');
const suite = (files, ...packages) => withPackages(adopted({ '.gitignore': 'node_modules', ...files }), ...packages);
const ALL = 'for f in test/*.test.js; do node $f || exit 1; done';
const DEPLOY = 'execSync(\'test -n "$DRY" || touch DEPLOYED\');';

test('a failure is traced to its file, and the others move', slow, () => {
  const project = suite(
    Object.fromEntries(
      [...'abcd'].map((name) => [
        `test/${name}.test.js`,
        calling(`execSync('${name === 'c' ? 'test -n "$LEAK"' : 'true'}');`),
      ]),
    ),
  );
  const { stdout } = project.cli(['fix', '--verify', ALL], { env: { LEAK: '1' } });
  expect(stdout).toMatch(/failed after the change.*\n {2}test\/c.test.js[^]*Migrated 3 /);
  expect(project.entries()).toEqual([expect.stringContaining('c.test.js')]);
});

test('a switch that only the run shows is kept, and its child never starts without it', () => {
  const project = suite({ [A]: `process['en' + 'v'].DRY = '1';\nsetImmediate(() => {\n${calling(DEPLOY)}});` });
  const { stdout } = project.cli(['fix', '--verify', ALL]);
  expect([stdout, existsSync(project.path('DEPLOYED'))]).toEqual([expect.stringContaining('Migrated 1 '), false]);
  expect(project.read(CONFIG)).toMatch(/"preserve": \[\s*"DRY"/);
});

test('a call that only a hidden mock kept from running is refused, and one that never runs is unverified', slow, () => {
  const project = suite({
    [A]: `require('fakes');\n${calling("execSync('touch RAN');")}`,
    'test/b.test.js': calling("if (!process.pid) execSync('true');"),
  });
  project.write({
    'node_modules/fakes/index.js': `const Module = require('module'), load = Module._load;
      Module._load = (name, ...rest) => (name === 'node:child_process' && /a.test/.test(rest[0].filename) ? { execSync() {} } : load(name, ...rest));`,
  });
  const { stdout } = project.cli(['fix', '--verify', ALL]);
  expect(stdout).toMatch(/may have been mocked:\n {2}test\/a.test.js[^]*Unverified.*\n {2}test\/b.test.js/);
  expect(existsSync(project.path('RAN'))).toBe(false);
});

test('after SIGKILL, no unverified edit stays in the source or a config', async () => {
  const project = suite({
    [A]: calling("execSync('true');"),
    'package.json': { scripts: { test: 'A=1 node --test' } },
  });
  const command = `grep -q hermetic ${A} || exit 0; touch node_modules/started; sleep 60`;
  const fix = spawn(process.execPath, [CLI, 'fix', '--setup', '--verify', command], {
    cwd: project.root,
    stdio: 'ignore',
  });
  await expect.poll(() => existsSync(project.path('node_modules/started')), { timeout: 30_000 }).toBe(true);
  expect(project.git('status', '--porcelain').split('\n')).toHaveLength(3);
  fix.kill('SIGKILL');
  await once(fix, 'exit');
  await expect.poll(() => project.git('status', '--porcelain'), { timeout: 10_000 }).toBe('');
});

test('without --verify, a file that sets a credential early loads the builder first, and a closed env is a warning', () => {
  const project = suite({
    [A]: `require('./early');\n${calling("execSync('a');")}`,
    'test/early.js': "process.env.ACME_TOKEN = 'made-up';",
    'test/b.test.js': calling("execSync('b', { env: {} });"),
  });
  const { stdout } = project.cli('fix');
  expect(stdout).toMatch(
    /load the builder first.*\n {2}test\/early.js[^]*Warning: these children.*\n {2}test\/b.test.js/,
  );
  expect(stdout).not.toContain('made-up');
  expect(project.read('test/early.js')).toMatch(/^require\('spawn-ratchet.hermetic'\);\n/);
});

test('a script that a test copies is left', () => {
  const project = suite({
    [A]: "cpSync(join(__dirname, 'probes'), to);",
    'test/probes/a.js': calling("execSync('a');"),
  });
  expect(project.cli('fix').stdout).toContain('test/a.test.js may copy it');
});

test("a file that followed the project's prettier still does", slow, () => {
  const project = suite(
    {
      'package.json': { devDependencies: { prettier: '3' }, prettier: { singleQuote: true, printWidth: 54 } },
      [A]: calling("execSync('a');"),
    },
    'prettier',
  );
  project.cli('fix');
  expect(project.read(A)).toBe("const {\n  execSync,\n} = require('spawn-ratchet/hermetic');\nexecSync('a');\n");
});

test('a call that the change silenced is named, with the variable that the code under test reads', () => {
  const project = suite({
    'package.json': { scripts: { test: 'node --test test/a.test.js' } },
    'src/settings.js': 'exports.database = process.env.DATABASE_URL ?? process.env.NOT_SET_HERE;',
    [A]: calling("execSync('true');", "if (require('../src/settings').database) execSync('true');"),
  });
  const { stdout } = project.cli(['fix', '--setup', '--verify', 'npm test'], { env: { DATABASE_URL: 'made-up' } });
  expect(stdout).toMatch(/becomes a skip:\n {2}DATABASE_URL {2}src\/settings.js:1\nAdd/);
  expect(stdout).toMatch(/nothing after it:\n {2}test\/a.test.js:3\n/);
});

test('a test that became a skip is counted, although it starts nothing', () => {
  const project = suite({
    'package.json': { scripts: { test: 'node --test test/a.test.js' } },
    [A]: calling("execSync('true');", "require('node:test')('a', { skip: !process.env.RUN_IT }, () => {});"),
  });
  const { stdout, stderr } = project.cli(['fix', '--setup', '--verify', 'npm test'], { env: { RUN_IT: 'yes' } });
  expect(stdout).toContain('the runner skipped 1 more test after the change');
  expect(stderr).toMatch(/^The first run is your suite as it is today/);
});
