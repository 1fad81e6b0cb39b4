import { checksumOf } from './checksum';
import { Origins } from './origin';
import { Programs } from './programs';
import type { Origin, Settings } from './records';
import { flagFor, MARKER, type Run } from './run';

export interface Call {
  file: string;
  args: string[];
  /** The shell line, where Node has not yet put it into the arguments of a shell. */
  line?: string;
  /** The child's environment, as NAME=value. */
  pairs: string[];
  cwd?: string;
}

const NOT_THE_PROJECTS =
  /^(?:p?npm_.*|YARN_.*|BERRY_.*|PNPM_.*|COREPACK_.*|PROJECT_CWD|INIT_CWD|NODE|COLOR|EDITOR|_|PWD|OLDPWD|SHLVL|PATH|NODE_ENV|NODE_PATH|NODE_V8_COVERAGE|NODE_COMPILE_CACHE|NODE_CHANNEL_.*|NODE_UNIQUE_ID|NODE_TEST_.*|NODE_PRELOAD_.*|_*VITEST.*|TINYPOOL_.*|FORCE_TTY|JEST_.*|MOCHA_.*|AVA_.*|TAP|TAP_.*|_TAPJS_.*|NYC_.*|C8_.*|BABEL_DISABLE_CACHE|TEST_(?:WORKER|PARALLEL)_INDEX|SPAWN_RATCHET_.*)$/i;
/** Ordinary names that a runner sets too, by the variable that shows that runner. */
const SET_BY_RUNNER = Object.entries({
  VITEST: /^(?:MODE|DEV|PROD|SSR|BASE_URL|TEST)$/,
  TAP_CHILD_ID: /^(?:(?:FORCE|NO)_COLOR|NODE_OPTIONS|TS_NODE_.*)$/,
  PLAYWRIGHT_TEST: /^(?:FORCE_COLOR|DEBUG_COLORS|BROWSERSLIST_IGNORE_OLD_DATA|PW.*|PLAYWRIGHT_.*)$/,
  NODE_TEST_CONTEXT: /^FORCE_COLOR$/,
});

const FLAG = flagFor(require.resolve('./start'));
const FLAG_IN_TEST = flagFor(require.resolve('./start-in-test'));

/** Records the spawns of one process or thread. It keeps names only: arguments and values can hold secrets. */
export class Spawns {
  private readonly origins: Origins;
  private readonly programs: Programs;
  private readonly isProjectsPair = new Map<string, boolean>();

  constructor(private readonly run: Run) {
    this.origins = new Origins(run);
    this.programs = new Programs(run.settings);
  }

  /** Gives the flag that the child needs. Undefined for a child that is not watched. */
  record(call: Call): { flag: string; isLauncher: boolean } | undefined {
    const { run } = this;
    const { spawns, recordsConnections, recordsProcesses } = run.settings;
    const origin = this.origins.here();
    if (!origin) return undefined;
    const isRunners = origin.frames.length === 0 && (!run.isInTest || origin.isRunnerOnly);
    if (spawns && !isRunners) this.recordSpawn(call, origin, spawns);
    const isByTest = run.isStartedByTest || (run.isInTest && !isRunners);
    // Under Node's permission model a child could not read the preload.
    const isLockedDown = call.args.some((arg) => /^--(?:experimental-)?permission$/.test(arg));
    if (run.isOver || isLockedDown || (isByTest && !spawns && !recordsConnections && !recordsProcesses))
      return undefined;
    return { flag: isByTest ? FLAG_IN_TEST : FLAG, isLauncher: !run.isInTest };
  }

  private recordSpawn(call: Call, origin: Origin, settings: NonNullable<Settings['spawns']>): void {
    const { run } = this;
    const valueOf = (name: string): string | undefined =>
      call.pairs
        .find((pair) => pair[name.length] === '=' && pair.slice(0, name.length).toUpperCase() === name)
        ?.slice(name.length + 1);
    const home = valueOf('HOME');
    const hasRealHome = home !== undefined && checksumOf(home, settings.salt) === settings.checksums.HOME;
    // A process in a box has nothing of the machine's to pass on, unless it kept the real home from before.
    const isInBox = run.isBoxed(process.env[MARKER]);
    const isGivenBox = run.isBoxed(valueOf(MARKER)) && (isInBox || !this.hasMachinesVariables(call, settings));
    // `wrapSpawner` gives a synchronous call its box after this has seen the call.
    const boxed = origin.viaBuilder || isGivenBox || (isInBox && !hasRealHome);
    const pairs = call.pairs.filter((pair) => !run.boxPairs.has(pair) && this.isProjects(pair, settings));
    const namesIn = (env: NodeJS.ProcessEnv): string[] =>
      pairs.map(nameIn).filter((name) => pairs.includes(`${name}=${env[name]}`));
    const inherited = run.isStartedByTest ? [] : namesIn(run.startingEnv);
    const changed = run.isStartedByTest ? [] : namesIn(process.env).filter((name) => !inherited.includes(name));
    const program = this.programs.of(call, valueOf('PATH'));
    const refusedFor = refusalOf(call, origin, program.program, settings);
    const isInTestsOwnProcess = !run.isStartedByTest;
    run.record({
      type: 'spawn',
      ...origin,
      ...program,
      boxed,
      variables: pairs.map(nameIn),
      inherited,
      changed,
      refusedFor,
      isInTestsOwnProcess,
    });
    if (!refusedFor) return;
    const why =
      refusedFor.length > 0
        ? `has lost ${refusedFor.join(', ')}`
        : 'started nothing before, and so may have been mocked';
    throw new Error(`spawn-ratchet: this call was not run, because it ${why}.`);
  }

  /** Libraries such as execa lay the `env` that they are given over the parent's, which undoes a box's `env()`. */
  private hasMachinesVariables({ pairs }: Call, { checksums, boxNames }: NonNullable<Settings['spawns']>): boolean {
    const { startingEnv, boxPairs } = this.run;
    const given = new Set(pairs);
    const machines = Object.keys(checksums)
      .filter((name) => name in startingEnv && !boxNames.includes(name) && !name.startsWith('SPAWN_RATCHET_'))
      .map((name) => `${name}=${startingEnv[name]}`)
      .filter((pair) => !boxPairs.has(pair));
    return machines.filter((pair) => given.has(pair)).length > machines.length / 2;
  }

  private isProjects(pair: string, { checksums, salt, boxNames, pinned }: NonNullable<Settings['spawns']>): boolean {
    let answer = this.isProjectsPair.get(pair);
    if (answer === undefined) {
      const { startingEnv } = this.run;
      const name = nameIn(pair);
      const value = pair.slice(name.length + 1);
      const isInherited = startingEnv[name] === value;
      answer = !(
        NOT_THE_PROJECTS.test(name) ||
        pinned?.includes(pair) ||
        checksumOf(value, salt) === checksums[name] ||
        SET_BY_RUNNER.some(
          ([sign, names]) => (startingEnv[sign] ?? process.env[sign]) !== undefined && names.test(name),
        ) ||
        (isInherited && name === 'NODE_OPTIONS' && /node-preload|processinfo/.test(value)) ||
        (isInherited && boxNames.includes(name) && this.run.isBoxed(startingEnv[MARKER]))
      );
      if (this.isProjectsPair.size > 10_000) this.isProjectsPair.clear();
      this.isProjectsPair.set(pair, answer);
    }
    return answer;
  }
}

function nameIn(pair: string): string {
  return pair.slice(0, pair.indexOf('=', 1));
}

/** While `fix --verify` tries its edits, a child that would behave differently must not start at all. */
function refusalOf(
  { pairs }: Call,
  { frames: [frame], viaBuilder }: Origin,
  program: string,
  { refused, required }: NonNullable<Settings['spawns']>,
): string[] | undefined {
  if (!frame || !refused) return undefined;
  const file = frame.file.replaceAll('\\', '/');
  if (
    viaBuilder &&
    refused.some((place) => place.file === file && place.line <= frame.line && frame.line <= place.endLine)
  )
    return [];
  const lost = required?.[`${file}\0${program}`]?.filter((name) => !pairs.some((pair) => pair.startsWith(`${name}=`)));
  return lost?.length ? lost : undefined;
}
