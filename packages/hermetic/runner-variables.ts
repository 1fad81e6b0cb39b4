// What a test runner and its config have put in a worker's environment, as opposed to the machine.
import type * as Util from 'node:util';
import type * as Threads from 'node:worker_threads';
import { looksLikeCredential } from '../config';
import { builtin, realFs, realPaths, realProcess } from '../io';
import { systemTable } from '../processes';
import { os, STARTING_FOLDER } from './builtins';
import { MACHINE } from './copies';
import { readText } from './folders/files';
import { HOME_FOLDER } from './layers/fixture';
import type { FullPolicy } from './policy';
import type { Overlay } from './types';

const RUNNERS_OWN =
  /^(?:CI|_*VITEST(?:_\w+)?|TINYPOOL_\w+|JEST_\w+|MOCHA_\w+|NODE_TEST_\w+|NODE_CHANNEL_\w+|WATCH_REPORT_DEPENDENCIES|AVA_\w+|TAP(?:_\w+)?|_TAPJS_\w+|PW(?:TEST)?_\w+|PWDEBUG|PLAYWRIGHT_\w+|NYC_\w+|C8_\w+|TS_NODE_\w+|TSX_\w+|NODE_PRELOAD_\w+|TEST_(?:WORKER|PARALLEL)_INDEX)$/;
// What vitest shows as import.meta.env.
const VITE_VARIABLES = ['MODE', 'DEV', 'PROD', 'SSR', 'BASE_URL', 'TEST'];
const DEFINED = /(?<=['"`](?:process|import\.meta)\.env\.)\w+(?=['"`])/g;
// A project's worker inherits the root config's `env`, and is not told of it.
const VITEST_VARIABLE = /\b\w+(?=['"]?\s*:)(?<=\benv['"]?\s*:\s*\{[^}]*)/g;
const AVA_VARIABLE = /\b\w+(?=['"]?\s*:)(?<=environmentVariables['"]?\s*:\s*\{[^}]*)/g;
const COPIES_MACHINE = /loadEnv|dotenv|(?<!['"`])process\.env\b(?!\.\w+\s*=[^=])/;

const threads = builtin<typeof Threads>('node:worker_threads');

/** What the runner needs in order to work. `CI` is among it, because a test that is gated on it would become a skip. */
export function runnersOwnVariables(): Overlay {
  const isOwn = (name: string): boolean =>
    (RUNNERS_OWN.test(name) && !looksLikeCredential(name)) || (!!vitestWorker() && VITE_VARIABLES.includes(name));
  return variablesWhere(process.env, isOwn);
}

/** What the project gave this process before the builder loaded. `isSetByBox` tells a box's own variables. */
export function variablesSetBeforeLoad(policy: FullPolicy, isSetByBox: (name: string) => boolean): Overlay {
  return {
    ...variablesWhere(MACHINE, (name, value) => policy.projectSets.includes(name) && !isInAccountsHome(name, value)),
    ...envFileVariables(isSetByBox),
    ...configuredVariables(MACHINE, isSetByBox),
  };
}

/** Of a worker's variables, those that vitest's `env` and `define`, or AVA's `environmentVariables`, set. */
export function configuredVariables(env: Overlay, isSetByBox: (name: string) => boolean): Overlay {
  const { given, written, texts } = configuredNames();
  if (given.size + written.size === 0) return {};
  const machine = systemTable().environmentOf(threads.isMainThread ? realProcess.ppid : realProcess.pid);
  const ambient = machine && new Set(machine);
  // A config may copy the machine's values, as with vite's `loadEnv`. vite itself copies those that start with VITE_.
  const mayCopy = (given.has('PATH') && given.has('HOME')) || texts.some((text) => COPIES_MACHINE.test(text));
  return variablesWhere(env, (name, value) => {
    if (!given.has(name) && !written.has(name)) return false;
    if (ambient && !ambient.has(`${name}=${value}`)) return true;
    if (!mayCopy && (written.has(name) || !name.startsWith('VITE_'))) return true;
    if (looksLikeCredential(name)) return false;
    if (HOME_FOLDER.test(name)) return !ambient && written.has(name) && !isInAccountsHome(name, value);
    return written.has(name) || (!ambient && !isSetByBox(name));
  });
}

/** Whether a variable leads to the home of the user's account, or to a folder of settings right inside it. */
function isInAccountsHome(name: string, value: string): boolean {
  if (!HOME_FOLDER.test(name)) return false;
  try {
    const inside = realPaths.relative(os.userInfo().homedir, value);
    return /^(?:|\.(?:config|cache|local)\b.*|AppData.(?:Roaming|Local))$/.test(inside);
  } catch {
    // A container's user may have no account.
    return false;
  }
}

/** What Node's `--env-file` sets on a clean machine. Node lets a variable that is already there win over the file. */
function envFileVariables(isSetByBox: (name: string) => boolean): Overlay {
  const paths = realProcess.execArgv.flatMap((flag, at, flags) => {
    const [isEnvFile, path = flags[at + 1] ?? ''] = /^--env-file(?:-if-exists)?(?:=(.*))?$/.exec(flag) ?? [];
    return isEnvFile ? realPaths.resolve(STARTING_FOLDER, path) : [];
  });
  const inFiles: Overlay = Object.assign(
    {},
    ...paths.map((path) => builtin<typeof Util>('node:util').parseEnv(readText(path))),
  );
  return Object.fromEntries(
    Object.entries(inFiles).filter(([name, value]) => MACHINE[name] === value || !isSetByBox(name)),
  );
}

/** Neither runner tells a worker which variables `define` or `environmentVariables` set, so its config is read as text. */
function configuredNames(): { given: Set<string>; written: Set<string>; texts: string[] } {
  const vitest = vitestWorker()?.config;
  const isAva = /[\\/]ava[\\/]lib[\\/]worker[\\/]/.test(realProcess.argv[1] ?? '');
  const texts = vitest ? textsOf(/^vite(?:st)?\b/, vitest.root) : isAva ? textsOf(/^(?:ava\b|package\.json$)/) : [];
  const patterns = vitest ? [DEFINED, VITEST_VARIABLE] : [AVA_VARIABLE];
  const written = texts.flatMap((text) => patterns.flatMap((pattern) => text.match(pattern) ?? []));
  return { given: new Set(Object.keys(vitest?.env ?? {})), written: new Set(written), texts };
}

function textsOf(fileName: RegExp, root = STARTING_FOLDER): string[] {
  return [...new Set([root, STARTING_FOLDER])].flatMap((folder) =>
    (realFs.existsSync(folder) ? realFs.readdirSync(folder) : [])
      .filter((name) => fileName.test(name))
      .map((name) => readText(realPaths.join(folder, name))),
  );
}

function variablesWhere(env: Overlay, isWanted: (name: string, value: string) => boolean): Overlay {
  return Object.fromEntries(Object.entries(env).filter(([name, value = '']) => isWanted(name, value)));
}

interface VitestWorker {
  config?: { env?: object; root?: string };
}

function vitestWorker(): VitestWorker | undefined {
  return (globalThis as { __vitest_worker__?: VitestWorker }).__vitest_worker__;
}
