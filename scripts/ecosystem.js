// Tries the packed product across the ecosystem: node scripts/ecosystem.js [NODE…]
// Give the path of each Node to try. It needs the registry, and takes some minutes.
const { mkdirSync, mkdtempSync, writeFileSync } = require('node:fs');
const { delimiter, dirname, join, resolve } = require('node:path');
const { createHermetic } = require('spawn-ratchet/hermetic');

const root = join(__dirname, '..');
const box = createHermetic({ registry: true });
const nodes = process.argv.length > 2 ? process.argv.slice(2).map((path) => resolve(path)) : [process.execPath];

function shell(command, cwd, env = {}) {
  const { status, stdout, stderr } = box.spawnSync(command, {
    cwd,
    env,
    shell: true,
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  return { status, output: stdout + stderr };
}

function expectOf(command, cwd, env, status, text = '') {
  const result = shell(command, cwd, env);
  if (result.status !== status || !result.output.includes(text))
    throw new Error(`${command} exited ${result.status}:\n${result.output}`);
}

function folderWith(files) {
  const folder = mkdtempSync(join(box.tmp, 'user-'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

const tools = folderWith({ 'package.json': '{}' });
expectOf(`npm pack --pack-destination ${tools}`, root, {}, 0);
const tarball = join(tools, `spawn-ratchet-${require('../package.json').version}.tgz`);
expectOf('npm install pnpm@10 yarn1@npm:yarn@1 yarn4@npm:@yarnpkg/cli-dist@4', tools, {}, 0);

const MANAGERS = {
  npm: { add: 'npm install -D', run: 'npx --no --', node: 'node' },
  pnpm: { add: 'pnpm add -D', run: 'pnpm exec', node: 'node' },
  'Yarn 1': { add: 'yarn1 add -D', run: 'yarn1 -s run', node: 'node' },
  "Yarn 4 (Plug'n'Play)": { add: 'yarn4 add -D', run: 'yarn4 run', node: 'yarn4 node' },
};

const PROJECT = {
  'package.json': '{ "name": "user", "version": "1.0.0", "private": true }',
  'test/a.test.mjs':
    "import { execSync } from 'node:child_process';\nconsole.log(`[${execSync('echo $LEAK').toString().trim()}]`);\n",
  'eslint.config.mjs': "import ratchet from 'spawn-ratchet/eslint';\nexport default [ratchet.configs.recommended];\n",
  '.oxlintrc.json': '{ "jsPlugins": ["spawn-ratchet/eslint"], "rules": { "spawn-ratchet/no-raw-spawn": "error" } }',
  'types.mts': `import { defineConfig } from 'eslint/config';
    import { check } from 'spawn-ratchet';
    import ratchet from 'spawn-ratchet/eslint';
    import { execSync } from 'spawn-ratchet/hermetic';
    export const text: string = execSync('a', { encoding: 'utf8' });
    export const ok: boolean = (await check()).ok;
    export default defineConfig(ratchet.configs.recommended, { plugins: { ratchet } });`,
};

function tryOut({ node, manager, packages, linter = 'eslint test --cache', extra }) {
  const { add, run, node: runNode } = MANAGERS[manager];
  const cwd = folderWith(PROJECT);
  const { npm_config_registry: registry, npm_config_cafile: cafile, PATH } = box.env();
  const yarn = { YARN_REGISTRY: registry, YARN_NPM_REGISTRY_SERVER: registry, YARN_HTTPS_CA_FILE_PATH: cafile };
  const env = { PATH: [dirname(node), join(tools, 'node_modules/.bin'), PATH].join(delimiter), LEAK: 'leaked' };
  if (manager.startsWith('Yarn 4'))
    Object.assign(env, yarn, { YARN_REGISTRY: undefined, YARN_CACHE_FOLDER: undefined });
  else if (manager === 'Yarn 1') env.YARN_REGISTRY = registry;
  const step = (command, status, text) =>
    expectOf(command.replace(/^yarn(\d)/, `node ${tools}/node_modules/yarn$1/bin/yarn.js`), cwd, env, status, text);

  step(`${add} spawn-ratchet@file:${tarball} ${packages}`, 0);
  step(`${run} ${linter}`, 1, 'no-raw-spawn');
  step(`${run} ratchet init`, 0);
  step(`${run} ${linter}`, 0);
  step(`${run} ratchet check --no-base`, 0, '1 pending');
  step(`${runNode} test/a.test.mjs`, 0, '[leaked]');
  step(`${run} ratchet fix`, 0, 'Migrated 1');
  step(`${runNode} test/a.test.mjs`, 0, '[]');
  step(`${run} ratchet guard -- node test/a.test.mjs`, 0, '[]');
  if (extra) step(`${run} ${extra}`, 0);
}

const [first] = nodes;
const trials = [
  ...nodes.map((node) => ({ node, manager: 'npm', packages: 'eslint@10' })),
  { node: first, manager: 'npm', packages: 'eslint@8.57' },
  // Yarn 1 refuses ESLint 10 on Node 20.
  ...Object.keys(MANAGERS)
    .slice(1)
    .map((manager, index) => ({ node: nodes[index % nodes.length], manager, packages: 'eslint@9' })),
  { node: nodes.at(-1), manager: 'npm', packages: 'oxlint', linter: 'oxlint test' },
  {
    node: nodes.at(-1),
    manager: 'npm',
    packages: 'eslint@10 typescript@7 @types/node@20',
    extra: 'tsc --noEmit --strict --module nodenext --types node types.mts',
  },
];

const checks = [
  ['publint', () => expectOf(`npx --no -- publint --strict ${tarball}`, root, {}, 0)],
  ['attw', () => expectOf(`npx --no -- attw ${tarball}`, root, {}, 0)],
  ...trials.map((trial) => [
    `Node ${shell(`"${trial.node}" -v`).output.trim()}, ${trial.manager}, ${trial.packages}`,
    () => tryOut(trial),
  ]),
];
for (const [name, check] of checks) {
  try {
    check();
    console.log(`ok    ${name}`);
  } catch (error) {
    console.log(`FAIL  ${name}\n${error.message}`);
    process.exitCode = 1;
  }
}
