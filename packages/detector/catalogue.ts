import type { Library, Recipe, Shape } from './shapes';

const file: Shape = { signature: 'file' };
const line: Shape = { signature: 'line' };
const argv: Shape = { signature: 'argv' };
const argsOption: Shape = { signature: 'args-option' };
const startsLater: Shape = { returns: { members: { spawn: { signature: 'none' } } } };

const subprocess: Shape = {};
subprocess.members = { pipe: { signature: 'file', pipes: true, bindsOptions: true, returns: subprocess } };
const piping: Shape = { signature: 'file', returns: subprocess };

const execa: Shape = { ...piping, bindsOptions: true };
const execaLine: Shape = { ...execa, signature: 'line' };
const dollar: Shape = { ...execa, members: { sync: execa, s: execa } };

const shellString: Shape = {};
shellString.otherMembers = { returns: shellString };
shellString.members = { exec: { ...line, returns: shellString }, cmd: { signature: 'words', returns: shellString } };

const bunShell: Shape = { signature: 'line' };
const configuresBunShell: Shape = { returns: bunShell };
bunShell.members = Object.fromEntries(
  ['env', 'cwd', 'nothrow', 'throws', 'Shell'].map((name) => [name, configuresBunShell]),
);

const opaque: Shape = { signature: 'none' };
const named = (shape: Shape, ...names: string[]): Record<string, Shape> =>
  Object.fromEntries(names.map((name) => [name, shape]));
const likeNode: Shape = { members: { ...named(file, 'spawn', 'execFile', 'fork'), exec: line } };
const tapTest: Shape = { callsBackWithModule: true };
const tap: Shape = { members: { spawn: file, ...named(tapTest, 'test', 'only', 'before', 'beforeEach', 'afterEach') } };
const AS_OPTION: Recipe = { option: 'env' };

/** The exports of workspace-tools that start git. */
const RUNS_GIT =
  `git gitFailFast init stage commit stageAndCommit revertLocalChanges fetchRemote fetchRemoteBranch findGitRoot
  findProjectRoot getBranchChanges getBranchName getChangedPackages getChangedPackagesBetweenRefs getChanges
  getChangesBetweenRefs getConfigValue getCurrentHash getDefaultBranch getDefaultRemote getDefaultRemoteBranch
  getFileAddedHash getFileFromRef getFullBranchRef getParentBranch getRecentCommitMessages getRemoteBranch getRemotes
  getShortBranchName getStagedChanges getUnstagedChanges getUntrackedChanges getUserEmail listAllTrackedFiles
  parseRemoteBranch resolveRemoteAndBranch resolveRemoteBranch`.split(/\s+/);

/** Less common libraries. `wrapSpawner` is the adapter of each. */
const OTHERS: Library[] = [
  { name: '@malept/cross-spawn-promise', recipe: AS_OPTION, shape: { members: { spawn: file } } },
  {
    name: '(?:@expo/spawn-async|await-spawn|cross-spawn-async|tinyspawn)',
    recipe: AS_OPTION,
    shape: file,
  },
  // Its third argument is its own, and only the fourth goes to Node.
  { name: 'spawn-please', recipe: { option: 'env', position: 3 }, shape: file },
  { name: '(?:child-process-promise|promisify-child-process)', recipe: AS_OPTION, shape: likeNode },
  { name: 'mz', subpath: 'child_process', recipe: AS_OPTION, shape: likeNode, onlyWith: 'child_process' },
  { name: 'spawndamnit', recipe: AS_OPTION, shape: file },
  { name: '(?:spawn-command|shell-exec|exec-sh)', shape: { ...line, members: { promise: line } } },
  { name: '@jsdevtools/ez-spawn', recipe: AS_OPTION, shape: { members: named(file, 'async', 'sync') } },
  { name: '@actions/exec', recipe: AS_OPTION, shape: { members: named(file, 'exec', 'getExecOutput') } },
  { name: 'teen_process', recipe: AS_OPTION, shape: { members: named(file, 'exec', 'SubProcess') } },
  { name: 'foreground-child', recipe: AS_OPTION, shape: { ...file, members: { foregroundChild: file } } },
  {
    name: '@lerna/child-process',
    shape: { members: named(file, 'exec', 'execSync', 'spawn', 'spawnStreaming') },
  },
  {
    name: '(?:dax-sh|@david/dax)',
    recipe: { methods: ['clearEnv', 'env'] },
    shape: { ...line, members: { $: line } },
  },
  {
    name: 'simple-git',
    recipe: { methods: ['env'] },
    shape: { ...opaque, members: named(opaque, 'simpleGit', 'gitP') },
  },
  {
    name: '(?:dugite|@npmcli/git)',
    shape: {
      members: { ...named(opaque, 'exec', 'spawn', 'clone'), GitProcess: { members: named(opaque, 'exec', 'spawn') } },
    },
  },
  { name: '@npmcli/run-script', shape: opaque },
  {
    name: '(?:nypm|@antfu/install-pkg)',
    shape: {
      members: named(
        opaque,
        'installPackage',
        'installDependencies',
        'addDependency',
        'addDevDependency',
        'removeDependency',
        'runScript',
      ),
    },
  },
  {
    name: '(?:concurrently|npm-run-all2?)',
    shape: { ...opaque, members: { concurrently: opaque } },
  },
  { name: 'coffee', recipe: AS_OPTION, shape: { members: named(file, 'fork', 'spawn') } },
  {
    name: 'cli-testing-library',
    recipe: { option: 'spawnOpts' },
    shape: { members: { render: file } },
  },
  { name: 'cli-testlab', shape: { members: { execCommand: line } } },
  { name: 'spawn-sync', recipe: AS_OPTION, shape: file },
  {
    name: 'workspace-tools',
    shape: {
      members: named(opaque, ...RUNS_GIT),
    },
  },
  { name: '(?:nixt|clet)', shape: { ...opaque, members: { runner: opaque } } },
  { name: 'tap', onlyWith: 'spawn', recipe: AS_OPTION, shape: { members: { ...tap.members, t: tap } } },
  {
    name: '@modelcontextprotocol/(?:sdk|client)',
    subpath: '(?:client/)?stdio(?:\\.js)?',
    onlyWith: 'StdioClientTransport',
    recipe: { option: 'env', position: 0 },
    shape: { members: { StdioClientTransport: { signature: 'command-option' } } },
  },
];

const CORE: Library[] = [
  {
    name: 'child_process',
    shape: {
      members: {
        spawn: file,
        spawnSync: file,
        exec: line,
        execSync: line,
        execFile: file,
        execFileSync: file,
        fork: file,
        ChildProcess: startsLater,
      },
    },
  },
  { name: 'cluster', shape: { members: { fork: { signature: 'none' } } } },
  {
    // One row, because safe-execa is often installed under the name execa.
    name: '(?:safe-)?execa',
    shape: {
      ...execa,
      members: {
        execa,
        execaSync: execa,
        execaNode: execa,
        execaCommand: execaLine,
        execaCommandSync: execaLine,
        $: dollar,
        sync: execa,
        node: execa,
        command: execaLine,
        commandSync: execaLine,
        safeExeca: execa,
      },
    },
  },
  {
    name: '(?:@[\\w.-]+/)?(?:node-pty(?:-[\\w-]+)?|bun-pty|pty\\.js)',
    shape: { members: { spawn: file, fork: file, createTerminal: file } },
  },
  { name: 'cross-spawn', shape: { ...file, members: { spawn: file, sync: file } } },
  { name: 'nano-spawn', shape: piping },
  {
    name: 'tinyexec',
    shape: { members: { x: piping, exec: piping, xSync: file, execSync: file, ExecProcess: startsLater } },
  },
  { name: 'zx', globalsEntry: 'globals', shape: { members: { $: dollar } } },
  { name: 'shelljs', globalsEntry: 'global', shape: shellString },
  { name: '@npmcli/promise-spawn', recipe: AS_OPTION, shape: { ...file, members: { open: line } } },
  { name: 'bun', global: 'Bun', shape: { members: { spawn: argv, spawnSync: argv, $: bunShell } } },
  {
    name: 'deno',
    global: 'Deno',
    shape: {
      members: {
        Command: argsOption,
        run: argv,
        spawn: argsOption,
        spawnAndWait: argsOption,
        spawnAndWaitSync: argsOption,
      },
    },
  },
];

export const CATALOGUE: readonly Library[] = [...CORE.map((library) => ({ ...library, isCore: true })), ...OTHERS];

const NAME_PATTERNS = CATALOGUE.map((library) => ({ library, pattern: new RegExp(`^${library.name}$`) }));

/** Takes a package name, or a site's `module`. */
export function libraryNamed(name: string): Library | undefined {
  return NAME_PATTERNS.find(({ library, pattern }) => library.global === name || pattern.test(name))?.library;
}

/** Stands for every spawner: rewire and its kin can replace any variable of the module that they load. */
export const ANY_SPAWNER = '*';

/** The functions of child_process that the builder has too. */
export const DROP_INS = new Set(['spawn', 'spawnSync', 'exec', 'execSync', 'execFile', 'execFileSync', 'fork']);
