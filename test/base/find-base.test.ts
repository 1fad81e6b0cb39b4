import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { adopted, folderWith, LIST, repositoryWith, spawning } from '../support/project';

const A = 'test/a.test.ts';
const GROWN = [`error grown test/new.ts:3`];
const ZEROS = '0'.repeat(40);

/** `topic` grows the list, long after it left `main`, which has since shrunk it. */
function origin() {
  const project = adopted({ [A]: spawning('ls'), 'test/z.ts': spawning('ps') });
  const fork = project.commit();
  project.git('checkout', '--quiet', '-b', 'topic');
  const { sites } = project.write({ 'test/new.ts': spawning('rm') }).json('list');
  const { fingerprint } = sites.find(({ command }) => command === 'rm');
  project.write({ [LIST]: `${project.read(LIST)}#1\ntest/new.ts | rm | | ${fingerprint}\n` });
  project.commit();
  for (let count = 0; count < 55; count++) project.git('commit', '--quiet', '--allow-empty', '--message=More');
  const topic = project.git('rev-parse', 'HEAD');
  project.git('checkout', '--quiet', 'main');
  project.write({ [A]: '' }).ratchet('prune');
  const main = project.commit();
  project.git('checkout', '--quiet', '--detach');
  project.git('merge', '--quiet', '--no-edit', 'topic');
  project.git('update-ref', 'refs/pull/1/merge', 'HEAD');
  const merge = project.git('rev-parse', 'HEAD');
  project.git('checkout', '--quiet', 'main');
  project.commit('The live tip moves on');
  return { project, fork, topic, main, merge };
}

/** As actions/checkout does it: one commit, and no other refs. */
function checkout({ root }, ref, flags = ['--depth=1']) {
  const clone = repositoryWith({});
  clone.git('remote', 'add', 'origin', `file://${root}`);
  clone.git('fetch', '--quiet', ...flags, 'origin', ref);
  clone.git('checkout', '--quiet', '--detach', 'FETCH_HEAD');
  return clone;
}

function github(name, sha, payload) {
  const GITHUB_EVENT_PATH = folderWith({ event: { repository: { default_branch: 'main' }, ...payload } }).path('event');
  return { CI: 'true', GITHUB_ACTIONS: 'true', GITHUB_EVENT_NAME: name, GITHUB_SHA: sha, GITHUB_EVENT_PATH };
}

const gitlab = (variables) => ({ CI: 'true', GITLAB_CI: 'true', CI_DEFAULT_BRANCH: 'main', ...variables });
const pull = ({ merge, fork, topic }) =>
  github('pull_request', merge, { pull_request: { base: { ref: 'main', sha: fork }, head: { sha: topic } } });
const push = (branch, sha, before) => github('push', sha, { ref: `refs/heads/${branch}`, before });

describe('at depth 1', () => {
  test.each([
    ['a pull request', 'merge', 'main', pull],
    ['a pull request whose head is checked out', 'topic', 'fork', pull],
    [
      'a merge queue',
      'merge',
      'main',
      ({ merge, main }) => github('merge_group', merge, { merge_group: { base_sha: main } }),
    ],
    ['a push to the default branch', 'merge', 'main', ({ merge, main }) => push('main', merge, main)],
    ['a new branch', 'topic', 'fork', ({ topic }) => push('topic', topic, ZEROS)],
    ['a force-push to a branch', 'topic', 'fork', ({ topic }) => push('topic', topic, 'f'.repeat(40))],
    [
      'a merge request',
      'topic',
      'fork',
      ({ fork }) => gitlab({ CI_MERGE_REQUEST_DIFF_BASE_SHA: fork, CI_MERGE_REQUEST_TARGET_BRANCH_SHA: '' }),
    ],
    [
      'merged results',
      'merge',
      'main',
      ({ fork, main }) => gitlab({ CI_MERGE_REQUEST_DIFF_BASE_SHA: fork, CI_MERGE_REQUEST_TARGET_BRANCH_SHA: main }),
    ],
    [
      'a GitLab push',
      'merge',
      'main',
      ({ main }) => gitlab({ CI_PIPELINE_SOURCE: 'push', CI_COMMIT_BRANCH: 'main', CI_COMMIT_BEFORE_SHA: main }),
    ],
    [
      'a GitLab branch',
      'topic',
      'fork',
      () => gitlab({ CI_PIPELINE_SOURCE: 'push', CI_COMMIT_BRANCH: 'topic', CI_COMMIT_BEFORE_SHA: ZEROS }),
    ],
    ['another CI service', 'topic', 'fork', () => ({ CI: '1' })],
    ['a local run', 'topic', 'fork', () => ({})],
  ])('%s finds its base', (_name, head, base, envOf) => {
    const commits = origin();
    const result = checkout(commits.project, commits[head]).json('check', { env: envOf(commits) });
    expect(result).toMatchObject({ status: 1, base: commits[base], found: GROWN });
  });

  test('--base fetches what it names', () => {
    const { project, topic, fork } = origin();
    for (const ref of ['origin/main', fork, 'HEAD~56']) {
      expect(checkout(project, topic).json(['check', '--base', ref])).toMatchObject({ base: fork, found: GROWN });
    }
  });
});

test('a full clone is never made shallow', () => {
  const commits = origin();
  const clone = checkout(commits.project, commits.topic, []);
  expect(clone.json('check', { env: pull(commits) })).toMatchObject({ base: commits.fork, found: GROWN });
  expect(clone.git('rev-parse', '--is-shallow-repository')).toBe('false');
});

test('a base that cannot be had is exit 2 with the remedy, never a first adoption', () => {
  const commits = origin();
  const clone = checkout(commits.project, commits.merge);
  const refusal = { status: 2, base: null, error: expect.stringContaining('--no-base') };
  expect(clone.json('check', { env: push('main', commits.merge, 'f'.repeat(40)) })).toMatchObject(refusal);
  expect(clone.json('check --base nonsense')).toMatchObject(refusal);
  clone.git('remote', 'set-url', 'origin', clone.path('gone'));
  expect(clone.json('check', { env: pull(commits) })).toMatchObject(refusal);
  expect(clone.json('check', { env: { CI: 'true' } })).toMatchObject(refusal);
  expect(clone.ratchet('check')).toMatchObject({ status: 0, stdout: expect.stringContaining('Growth went unchecked') });
  expect(clone.ratchet('adopt').status).toBe(2);
});

test('staleness is only a warning on a push to the default branch', () => {
  const project = adopted({ [A]: spawning('ls') });
  const before = project.commit();
  const after = project.write({ [A]: '' }).commit();
  expect(project.json('check', { env: push('main', after, before) }).found).toEqual([`warning stale ${LIST}:7`]);
  expect(project.json(['check', '--base', before]).found).toEqual([`error stale ${LIST}:7`]);
});

test('a ref that starts with a dash stays data', () => {
  const { project, topic } = origin();
  const clone = checkout(project, topic);
  const ref = `--upload-pack=touch ${clone.path('marker')}`;
  expect(clone.json(['check', `--base=${ref}`]).status).toBe(2);
  expect(clone.json('check', { env: gitlab({ CI_MERGE_REQUEST_DIFF_BASE_SHA: ref }) }).status).toBe(2);
  expect(existsSync(clone.path('marker'))).toBe(false);
});
