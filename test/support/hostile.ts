import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { folderWith, PACKAGE_ROOT, run } from './project';

export const PRINT_ENV = join(PACKAGE_ROOT, 'test/fixtures/children/print-env.cjs');
export const DAEMON = join(PACKAGE_ROOT, 'test/fixtures/children/daemon.cjs');

/** Made-up values. Every one holds the word "hostile", or loads code that sets a variable to it. */
export function hostileEnvironment() {
  const decoy = folderWith({
    'hostile/.bashrc': 'export FROM_BASHRC=hostile',
    'hostile/bash-env': 'export FROM_BASH_ENV=hostile',
    'hostile/loader.cjs': 'process.env.FROM_LOADER = "hostile";',
  }).in('hostile');
  const env = {
    HOME: decoy.root,
    XDG_CONFIG_HOME: decoy.path('config'),
    GITHUB_TOKEN: 'hostile-token',
    GIT_DIR: decoy.path('repository.git'),
    npm_config_cache: decoy.path('npm'),
    npm_config_userconfig: decoy.path('npmrc'),
    HTTPS_PROXY: 'http://hostile@127.0.0.1:9',
    FORCE_COLOR: 'hostile',
    BASH_ENV: decoy.path('bash-env'),
    NODE_OPTIONS: `--require ${decoy.path('loader.cjs')} --enable-source-maps`,
  };
  return { decoy, env };
}

export function setEnvironment(env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
}

export function leaked(env) {
  return Object.keys(env).filter((name) => env[name].includes('hostile'));
}

export function isRunning(pid) {
  if (process.platform !== 'linux') return /^[^Z]/.test(run('ps', ['-o', 'stat=', '-p', String(pid)]).stdout.trim());
  return existsSync(`/proc/${pid}`) && !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
}
