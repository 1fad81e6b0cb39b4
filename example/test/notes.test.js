import assert from 'node:assert/strict';
import { execSync, spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { repositoryWith } from './repository.js';

const notes = fileURLToPath(new URL('../src/notes.js', import.meta.url));

test('lists the newest change first', (t) => {
  const cwd = repositoryWith(t, ['Add search', 'Fix paging']);
  const input = execSync('git log --format=%s', { cwd });
  const { stdout } = spawnSync(process.execPath, [notes], { input, encoding: 'utf8', env: { ...process.env } });
  assert.equal(stdout, 'Changes: 2\n- Fix paging\n- Add search\n');
});
