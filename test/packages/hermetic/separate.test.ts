import { chmodSync, existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isSeparate } from '../../../packages/hermetic/separate';
import { needs } from '../../support/full-suite';
import { CLI, folderWith, run } from '../../support/project';

test.each([
  ['linux', { GITHUB_ACTIONS: 'true' }, [], true],
  ['darwin', { GITHUB_ACTIONS: 'true' }, [], true],
  ['win32', { GITHUB_ACTIONS: 'true' }, [], true],
  ['linux', {}, ['/.dockerenv'], true],
  ['linux', {}, ['/run/.containerenv'], true],
  ['linux', { SPAWN_RATCHET_SEPARATE_ENV: 'vm' }, [], true],
  ['linux', {}, [], false],
  ['linux', { CI: 'true' }, [], false],
  ['linux', { GITHUB_ACTIONS: 'TRUE' }, [], false],
  ['linux', { GITHUB_ACTIONS: '1' }, [], false],
  ['linux', { github_actions: 'true' }, [], false],
  ['linux', { SPAWN_RATCHET_SEPARATE_ENV: 'VM' }, [], false],
  ['linux', { SPAWN_RATCHET_SEPARATE_ENV: 'vm ' }, [], false],
  ['linux', { SPAWN_RATCHET_SEPARATE_ENV: 'container' }, [], false],
  ['darwin', { SPAWN_RATCHET_SEPARATE_ENV: 'vm' }, ['/.dockerenv'], false],
  ['win32', { SPAWN_RATCHET_SEPARATE_ENV: 'vm' }, ['/.dockerenv'], false],
])('on %s with %j and readable %j: %s', (platform, env, readable, expected) => {
  expect(isSeparate(platform, env, (path) => readable.includes(path))).toBe(expected);
});

test(
  'a real child exits 2 before anything starts, unless it has evidence, which the setup entry and guard keep',
  needs('bwrap'),
  () => {
    const unreadable = folderWith({ marker: '' }).path('marker');
    chmodSync(unreadable, 0);
    const masks = ['/.dockerenv', '/run/.containerenv']
      .filter(existsSync)
      .flatMap((marker) => ['--ro-bind', unreadable, marker]);
    const script =
      "require('spawn-ratchet/hermetic/setup'); require('spawn-ratchet/hermetic').requireSeparateEnvironment(); console.log('started')";
    const child = (env, ...before) =>
      run('bwrap', ['--dev-bind', '/', '/', ...masks, '--cap-drop', 'ALL', ...before, 'node', '-e', script], { env });
    expect(child({ CI: 'true' })).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining('SPAWN_RATCHET_SEPARATE_ENV=vm'),
    });
    expect(child({ GITHUB_ACTIONS: 'true' }).stdout).toBe('started\n');
    expect(child({ SPAWN_RATCHET_SEPARATE_ENV: 'vm' }, 'node', CLI, 'guard', '--').stdout).toBe('started\n');
  },
);
