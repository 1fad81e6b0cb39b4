import { chmodSync } from 'node:fs';
import { CLI, folderWith, run } from './project';

/** Runs the CLI as on a developer's machine, whose "real" home is a scratch folder with these files. */
export function onMachine(project, args, { home: files = {}, env = {}, hasFence = true, umask = '022' } = {}) {
  const home = folderWith(files);
  const broken = folderWith({ bwrap: '#!/bin/sh\nexit 1' });
  chmodSync(broken.path('bwrap'), 0o755);
  const PATH = hasFence ? process.env.PATH : `${broken.root}:${process.env.PATH}`;
  const pairs = Object.entries({
    HOME: home.root,
    TMPDIR: process.env.SPAWN_RATCHET_TMP,
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    PATH,
    ...env,
  });
  const line = ['sh', '-c', `umask ${umask}; exec "$@"`, 'sh', process.execPath, CLI, ...args];
  return { ...run('env', ['-i', ...pairs.map((pair) => pair.join('=')), ...line], { cwd: project.root }), home };
}
