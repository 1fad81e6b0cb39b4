// node bench/install.js COMMIT…: what a git install of each commit downloads, with an empty npm cache, and how long it takes.
const { mkdtempSync, readdirSync, statSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const hermetic = require('spawn-ratchet/hermetic');
const { machine, milliseconds } = require('./statistics');

const bytesIn = (folder) =>
  readdirSync(folder, { recursive: true }).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);

console.log(machine());
for (const commit of process.argv.slice(2)) {
  const box = hermetic.createHermetic({ registry: true, caches: 'cold' });
  const cwd = mkdtempSync(join(box.tmp, 'user-'));
  writeFileSync(join(cwd, 'package.json'), '{ "private": true }');
  const url = `git+file://${join(__dirname, '..')}#${commit}`;
  const time = milliseconds(() => box.execFileSync('npm', ['install', '--save-dev', url], { cwd, stdio: 'ignore' }));
  box.execFileSync('node_modules/.bin/ratchet', ['--version'], { cwd });
  const downloaded = bytesIn(join(box.env().npm_config_cache, '_cacache/content-v2'));
  console.log(`${commit}: ${(downloaded / 1e6).toFixed(0)} MB downloaded, ${(time / 1000).toFixed(0)} s`);
}
