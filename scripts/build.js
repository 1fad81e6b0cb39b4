const { execSync, spawnSync } = require('node:child_process');
const { existsSync } = require('node:fs');
const { join } = require('node:path');

const root = join(__dirname, '..');
const compiler = join(root, 'node_modules/typescript/bin/tsc');
// Standard output belongs to `npm pack`, which runs this.
const options = { cwd: root, stdio: ['ignore', 2, 2] };

// A global install from git, as the pre-commit framework makes, runs `prepare` without dev dependencies.
if (!existsSync(compiler)) execSync('npm ci --global=false --prefix . --include=dev --ignore-scripts', options);

require('./compile').compile();
// This checks the types, and writes their declarations.
process.exitCode = spawnSync(process.execPath, [compiler], options).status ?? 1;
