// Time and peak memory of `ratchet check` as the project grows.
const { writeFileSync } = require('node:fs');
const { join } = require('node:path');
const hermetic = require('spawn-ratchet/hermetic');
const { machine, milliseconds } = require('./statistics');
const { CLI, generateTree } = require('./tree');

const probe = join(hermetic.tmp, 'peak.cjs');
writeFileSync(probe, "process.on('exit', () => console.error(process.resourceUsage().maxRSS));");

console.log(machine());
for (const files of [10_000, 100_000]) {
  const cwd = generateTree({ files, spawningFiles: files / 20, callsEach: 2, bytesEach: 1000 });
  const results = [['cold', '--no-cache'], ['first'], ['warm']].map(([name, ...flags]) => {
    let run;
    const time = milliseconds(
      () => (run = hermetic.spawnSync(process.execPath, ['-r', probe, CLI, 'check', ...flags], { cwd })),
    );
    if (run.status !== 0) throw new Error(String(run.stderr));
    return `${name} ${(time / 1000).toFixed(2)} s, ${Math.round(Number(run.stderr) / 1024)} MB`;
  });
  console.log(`${files} files, ${files / 10} entries: ${results.join('; ')}`);
}
