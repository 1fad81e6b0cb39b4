import { checksumOf } from './checksum';
import { Origins } from './origin';
import { Programs } from './programs';
import type { Origin, Settings } from './records';
import { flagFor, fs, MARKER, runners, type TracedProcess } from './traced-process';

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
  /^(?:p?npm_.*|YARN_.*|BERRY_.*|PNPM_.*|COREPACK_.*|PROJECT_CWD|INIT_CWD|NODE|COLOR|EDITOR|_|PWD|OLDPWD|SHLVL|PATH|NODE_ENV|NODE_PATH|NODE_V8_COVERAGE|NODE_COMPILE_CACHE|NODE_UNIQUE_ID|BABEL_DISABLE_CACHE|SPAWN_RATCHET_.*)$/i;

const FLAG = flagFor(require.resolve('./start'));
const FLAG_IN_TEST = flagFor(require.resolve('./start-in-test'));

/** Records the spawns of one process or thread. It keeps names only: arguments and values can hold secrets. */
export class Spawns {
  private readonly origins: Origins;
  private readonly programs: Programs;
  private readonly isProjectsPair = new Map<string, boolean>();

  constructor(private readonly traced: TracedProcess) {
    this.origins = new Origins(traced);
    this.programs = new Programs(traced.settings);
  }

  /** Gives the flag that the child needs. Undefined for a child that is not watched. */
  record(call: Call): { flag: string; isLauncher: boolean } | undefined {
    const { traced } = this;
    const { spawns, recordsConnections, recordsProcesses } = traced.settings;
    const origin = this.origins.here();
    if (!origin) return undefined;
    const isRunners = origin.frames.length === 0 && (!traced.isInTest || origin.isRunnerOnly);
    if (!traced.isInTest) this.recordOtherRuntime(call);
    this.refuseDenied(call);
    if (spawns && !isRunners) this.recordSpawn(call, origin, spawns);
    const isByTest = traced.isStartedByTest || (traced.isInTest && !isRunners);
    // Under Node's permission model a child could not read the preload.
    const isLockedDown = call.args.some((arg) => /^--(?:experimental-)?permission$/.test(arg));
    if (traced.isOver || isLockedDown || (isByTest && !spawns && !recordsConnections && !recordsProcesses))
      return undefined;
    return { flag: isByTest ? FLAG_IN_TEST : FLAG, isLauncher: !traced.isInTest };
  }

  /** A package script finds Bun in node_modules/.bin, ahead of our stand-in for it. */
  private recordOtherRuntime({ file, args, line }: Call): void {
    const words = line ?? [file, ...args].join(' ');
    const [, name] = /(?:^|[\s;&|(/])(bun|deno) +(?:test\b|(?:run +)?(?:-\S+ +)*\S+\.[cm]?[jt]sx?\b)/.exec(words) ?? [];
    if (name) this.traced.record({ type: 'runtime', name });
  }

  /** The stand-ins on PATH cannot stop a program that is named by its path. */
  private refuseDenied(call: Call): void {
    const { programs = [], log = '' } = { ...this.traced.settings.denied };
    const words = [call.line, call.file, ...call.args].join(' ');
    const named = programs.filter((program) => words.includes(`/${program}`));
    if (named.length === 0) return;
    const { program, alsoRuns = [] } = this.programs.of(call);
    const denied = [program, ...alsoRuns].find((each) => named.includes(each));
    if (denied === undefined) return;
    fs.appendFileSync(log, `${denied}\n`);
    const message = `spawn-ratchet: ${denied} must not run in tests, because it is in "deny".`;
    throw Object.assign(new Error(message), { code: 'ERR_SPAWN_DENIED' });
  }

  private recordSpawn(call: Call, origin: Origin, settings: NonNullable<Settings['spawns']>): void {
    const { traced } = this;
    const valueOf = (name: string): string | undefined =>
      call.pairs
        .find((pair) => pair[name.length] === '=' && pair.slice(0, name.length).toUpperCase() === name)
        ?.slice(name.length + 1);
    const home = valueOf('HOME');
    const hasRealHome = home !== undefined && checksumOf(home, settings.salt) === settings.checksums.HOME;
    // A process in a box has nothing of the machine's to pass on, unless it kept the real home from before.
    const isInBox = traced.isBoxed(process.env[MARKER]);
    const isGivenBox = traced.isBoxed(valueOf(MARKER)) && (isInBox || !this.hasMachinesVariables(call, settings));
    // `wrapSpawner` gives a synchronous call its box after this has seen the call.
    const boxed = origin.viaBuilder || isGivenBox || (isInBox && !hasRealHome);
    const pairs = call.pairs.filter((pair) => !traced.boxPairs.has(pair) && this.isProjects(pair, settings));
    const namesIn = (env: NodeJS.ProcessEnv): string[] =>
      pairs.map(nameIn).filter((name) => pairs.includes(`${name}=${env[name]}`));
    const inherited = traced.isStartedByTest ? [] : namesIn(traced.startingEnv);
    const changed = traced.isStartedByTest ? [] : namesIn(process.env).filter((name) => !inherited.includes(name));
    const program = this.programs.of(call, valueOf('PATH'));
    const refusedFor = refusalOf(call, origin, program.program, settings);
    const isInTestsOwnProcess = !traced.isStartedByTest;
    traced.record({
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
    const { startingEnv, boxPairs } = this.traced;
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
      const { startingEnv } = this.traced;
      const name = nameIn(pair);
      const value = pair.slice(name.length + 1);
      const isInherited = startingEnv[name] === value;
      answer = !(
        NOT_THE_PROJECTS.test(name) ||
        pinned?.includes(pair) ||
        checksumOf(value, salt) === checksums[name] ||
        isSetByRunner(name, startingEnv) ||
        (isInherited && name === 'NODE_OPTIONS' && /node-preload|processinfo/.test(value)) ||
        (isInherited && boxNames.includes(name) && this.traced.isBoxed(startingEnv[MARKER]))
      );
      if (this.isProjectsPair.size > 10_000) this.isProjectsPair.clear();
      this.isProjectsPair.set(pair, answer);
    }
    return answer;
  }
}

function isSetByRunner(name: string, startingEnv: NodeJS.ProcessEnv): boolean {
  const { isRunnersVariable, RUNNERS } = runners();
  const ordinary = RUNNERS.flatMap(({ variables }) => variables?.ordinary ?? []);
  const isRunning = (sign: string): boolean => (startingEnv[sign] ?? process.env[sign]) !== undefined;
  return isRunnersVariable(name) || ordinary.some(({ sign, names }) => isRunning(sign) && names.test(name));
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
