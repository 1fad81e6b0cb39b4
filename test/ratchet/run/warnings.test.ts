import { chmodSync, existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withPackages } from '../../support/consumer';
import { needs } from '../../support/full-suite';
import { adopted, CLI, CONFIG, folderWith, repositoryWith } from '../../support/project';

const rowsOf = ({ stderr }) => stderr.match(/(?<=^ {2})\S.*/gm);

test('changes to the checkout are warnings, which --strict fails on and runtime.allow excuses', () => {
  const project = repositoryWith({ a: '', b: '', dirty: '', same: 'a', '.gitignore': 'out\n.env', '.env': '' });
  project.commit();
  project.write({ dirty: 'edited before the run' });
  const script =
    'echo >> a; rm b; printf a > same; touch new out .git/hooks/pre-commit; git tag v1; git config a.b c; git add a';
  const result = project.cli(['guard', '--', 'sh', '-c', script]);
  expect([result.status, rowsOf(result)]).toEqual([
    0,
    [
      'changed  .git/config',
      'created  .git/hooks/pre-commit',
      'changed  .git/index',
      'created  .git/refs/tags/v1',
      'changed  a',
      'removed  b',
      'created  new',
      '.env',
    ],
  ]);
  expect(project.cli('guard --strict -- true').status).toBe(1);
  project.write({ [CONFIG]: { runtime: { allow: [{ files: ['.env', 'logs'], reason: 'a' }] } } });
  expect(project.cli(['guard', '--strict', '--', 'sh', '-c', 'mkdir logs; touch logs/a']).status).toBe(0);
});

test("--offline names a refused connection, but not a wait for the test's own server", needs('bwrap'), () => {
  const project = folderWith({
    'a.mjs': `import net from 'node:net';
      await fetch('http://127.0.0.1:4001/').catch(() => {});
      await new Promise((resolve) => net.connect(4002, '127.0.0.1').on('error', resolve));
      net.createServer().listen(4002, '127.0.0.1').unref();`,
  });
  const result = project.cli('guard --offline --strict -- node a.mjs');
  expect([result.status, rowsOf(result)]).toEqual([1, ['127.0.0.1:4001  a.mjs:2']]);
  project.write({ [CONFIG]: { runtime: { allow: [{ address: '127.0.0.1', reason: 'a' }] } } });
  expect(project.cli('guard --offline --strict -- node a.mjs').status).toBe(0);
});

test('--hostile names the test files that ran outside a box', () => {
  const project = withPackages(
    folderWith({ 'a.test.js': '', 'b.test.js': "require('spawn-ratchet/hermetic/setup');" }),
  );
  expect(rowsOf(project.cli('guard --hostile -- node --test'))).toEqual(['a.test.js']);
});

test.each([
  ['in a shell line', "child_process.spawnSync('sh', ['-c', 'gh'])"],
  ['by its path, in a box of its own', "hermetic.createHermetic().spawnSync(path.resolve('bin/gh'))"],
  ["on a call's own PATH", "hermetic.execSync('gh', { env: { PATH: path.resolve('bin') } })"],
  ['through an adapter', "hermetic.wrapExeca(require('execa')).execaSync`${path.resolve('bin/gh')} pr`"],
])('a denied program %s does not run, and fails guard although the error is swallowed', (_name, call) => {
  const project = withPackages(
    folderWith({ [CONFIG]: { environment: { deny: ['gh'] } }, 'bin/gh': '#!/bin/sh\n: > ran' }),
    'execa',
  );
  chmodSync(project.path('bin/gh'), 0o755);
  const script = `const hermetic = require('spawn-ratchet/hermetic'); try { ${call}; } catch {}`;
  const result = project.cli(['guard', '--', 'node', '-e', script], {
    env: { PATH: `${project.path('bin')}:${process.env.PATH}` },
  });
  expect([result.status, rowsOf(result), existsSync(project.path('ran'))]).toEqual([1, ['gh'], false]);
});

test('a shorter deny and registry: true are each loosened', async () => {
  const project = repositoryWith({ 'a.test.js': '', [CONFIG]: { environment: { deny: ['gh'] } } });
  project.commit();
  const { problems } = await project.write({ [CONFIG]: { environment: { registry: true } } }).json('check');
  expect(problems.map(({ kind, message }) => `${kind} ${message}`)).toEqual([
    expect.stringContaining('loosened gh is no longer denied'),
    expect.stringContaining("loosened Children now get the machine's mirror"),
  ]);
});

test('a denied program does not run from node_modules/.bin, which a package script puts first', () => {
  const project = adopted({
    '.gitignore': 'node_modules',
    'package.json': { scripts: { test: 'node a.js' } },
    [CONFIG]: { environment: { deny: ['acme'] } },
    'a.js': "require('node:child_process').execSync('acme', { stdio: 'inherit' });",
    'a.test.js': '',
    'node_modules/.bin/acme': '#!/bin/sh\necho really ran',
  });
  chmodSync(project.path('node_modules/.bin/acme'), 0o755);
  const { status, output } = project.cli('guard -- npm test');
  expect([status, output.includes('really ran'), output.includes('must not run')]).toEqual([1, false, true]);
});

test('a guard inside another answers only for its own run', () => {
  const project = folderWith({ [CONFIG]: { environment: { deny: ['acme'] } } });
  const { status, stdout } = project.cli(['guard', '--', 'sh', '-c', `acme; node '${CLI}' guard -- true; echo $?`]);
  expect([status, stdout]).toEqual([1, '0\n']);
});
