// node scripts/tools.js quick|full…: installs a folder of tools/, and links its packages into node_modules.
// They are no dev dependencies, because npm would fetch those for everyone who installs this package from git.
const { execSync } = require('node:child_process');
const fs = require('node:fs');
const { dirname, join } = require('node:path');

const root = join(__dirname, '..');

function installTools(name) {
  const folder = join(root, 'tools', name);
  const modules = join(folder, 'node_modules');
  const [lock, installedLock] = [join(folder, 'package-lock.json'), join(modules, '.installed-lock')];
  const packages = Object.keys(require(join(folder, 'package.json')).devDependencies);
  const isCurrent = fs.existsSync(installedLock) && fs.readFileSync(installedLock).equals(fs.readFileSync(lock));
  // `npm install` removes the links, and with them some of what they lead to.
  if (!isCurrent || !packages.every((each) => fs.existsSync(join(root, 'node_modules', each)))) {
    execSync('npm ci --include=dev --prefix .', { cwd: folder, stdio: ['ignore', 2, 2] });
    fs.copyFileSync(lock, installedLock);
  }
  for (const each of packages) {
    const link = join(root, 'node_modules', each);
    fs.mkdirSync(dirname(link), { recursive: true });
    if (!fs.existsSync(link)) fs.symlinkSync(join(modules, each), link, 'junction');
  }
  // The commands lead to their packages by relative paths, which the links above make true here too.
  for (const command of fs.readdirSync(join(modules, '.bin'))) {
    const copy = join(root, 'node_modules/.bin', command);
    if (!fs.lstatSync(copy, { throwIfNoEntry: false }))
      fs.cpSync(join(modules, '.bin', command), copy, { verbatimSymlinks: true });
  }
}

if (require.main === module) process.argv.slice(2).forEach(installTools);

module.exports = { installTools };
