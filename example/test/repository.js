import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const IDENTITY = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];

export function repositoryWith(t, subjects) {
  const cwd = mkdtempSync(join(tmpdir(), 'release-notes-'));
  t.after(() => rmSync(cwd, { recursive: true, force: true }));
  execFileSync('git', ['init', '--quiet'], { cwd });
  for (const subject of subjects) {
    execFileSync('git', [...IDENTITY, 'commit', '--quiet', '--allow-empty', '-m', subject], { cwd });
  }
  return cwd;
}
