// node bench/verify.js FOLDER COMMAND: `fix --verify` beside one plain run, on a copy of an installed project.
const { cpSync, mkdirSync, symlinkSync, writeFileSync } = require('node:fs');
const { basename, join, resolve } = require('node:path');
const hermetic = require('spawn-ratchet/hermetic');
const { machine, milliseconds } = require('./statistics');
const { CLI } = require('./tree');

const [folder, command] = process.argv.slice(2);
const cwd = join(hermetic.tmp, 'copy', basename(resolve(folder)));
const HOME = join(hermetic.tmp, 'real-home');

function run(program, ...args) {
  const { status, stdout, stderr } = hermetic.spawnSync(program, args, { cwd, env: { HOME }, encoding: 'utf8' });
  if (status !== 0) throw new Error((stdout + stderr).slice(-2000));
  return stdout;
}

function timeVerify(label, plain) {
  let output;
  const time = milliseconds(() => (output = run(process.execPath, CLI, 'fix', '--verify', command)));
  console.log(`${label}: ${(time / plain).toFixed(2)} times as long. ${/^Migrated.*/m.exec(output)}`);
  run('git', 'checkout', '--', '.');
}

cpSync(resolve(folder), cwd, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
symlinkSync(join(__dirname, '..'), join(cwd, 'node_modules/spawn-ratchet'));
mkdirSync(HOME);
cpSync(join(hermetic.home, '.gitconfig'), join(HOME, '.gitconfig'));
writeFileSync(join(HOME, '.acmerc'), '');
run(process.execPath, CLI, 'init');
run('git', 'add', '--all');
run('git', 'commit', '--no-verify', '--message', 'Adopt');

const plain = milliseconds(() => run('sh', '-c', command));
console.log(`${machine()}\none plain run: ${(plain / 1000).toFixed(1)} s`);
timeVerify('clean', plain);

// This passes only with the real home.
const planted = `import { execSync } from 'node:child_process';
import { test } from 'vitest';
test('reads its settings', () => void execSync('cat ~/.acmerc'));
`;
writeFileSync(join(cwd, process.env.PLANTED ?? 'test/unit/planted.spec.js'), planted);
timeVerify('with a planted regression', plain);
