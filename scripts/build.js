const { execFileSync, execSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const { chmodSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');

const root = join(__dirname, '..');
const compiler = join(root, 'node_modules/typescript/bin/tsc');
// Standard output belongs to `npm pack`, which runs this.
const options = { cwd: root, stdio: ['ignore', 2, 2] };

// A global install from git, as the pre-commit framework makes, runs `prepare` without dev dependencies.
if (!existsSync(compiler)) execSync('npm ci --global=false --prefix . --include=dev --ignore-scripts', options);

rmSync(join(root, 'dist'), { recursive: true, force: true });
execFileSync(process.execPath, [compiler], options);
chmodSync(join(root, 'dist/ratchet/cli.js'), 0o755);

// The caches are keyed by this, because installs from git share a version number.
const dist = join(root, 'dist');
const hash = createHash('sha256');
for (const name of readdirSync(dist, { recursive: true }).sort())
  if (name.endsWith('.js')) hash.update(readFileSync(join(dist, name)));
writeFileSync(join(root, 'dist/build-id'), hash.digest('hex'));
