// The fence: the real home is read-only to a run, apart from the places that it must write to.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Config } from '../config';
import { Repository } from '../git';
import { pnpmStoreOf } from '../hermetic';
import { foldersUpFrom, shellWord } from '../io';
import { findProgram, FORWARDED_SIGNALS } from '../supervisor';
import { isIn, realFolders, realHomes } from './places';

export interface Fence {
  /** The start of a command line that runs the rest inside. */
  wrapper: string[];
}

/** Why there is no fence, and how to get one. It completes "The real home was not protected: …". */
export type NoFence = { whyNot: string };

export interface FencePlan {
  closed: string[];
  open: string[];
  /** Folders to show at other paths, which only bubblewrap can do. */
  moved?: { source: string; place: string }[];
  isOffline?: boolean;
  /** Who the run seems to be. Only as 0 may it ignore permissions. */
  userId?: number;
}

const USER_NAMESPACES =
  'On Ubuntu 24.04, run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0. In a container, allow user namespaces.';

/** The places in the real home that a run of a project may write to. */
export function openPlacesFor(root: string, config: Config, env: NodeJS.ProcessEnv): string[] {
  const repository = Repository.around(root);
  const gitFolder = repository && existsSync(repository.gitFolder) ? repository.gitFolder : undefined;
  // The git folder of a linked worktree lies in that of the main one.
  const sharedGitFolder = gitFolder && existsSync(join(gitFolder, 'commondir')) ? join(gitFolder, '../..') : gitFolder;
  const installs = [...foldersUpFrom(root)].map((folder) => join(folder, 'node_modules'));
  return realFolders([
    ...[
      repository?.top ?? root,
      sharedGitFolder,
      installs.find(existsSync),
      pnpmStoreOf([...foldersUpFrom(root)].filter((folder) => existsSync(join(folder, 'package.json')))),
    ],
    ...[tmpdir(), env.SPAWN_RATCHET_TMP, env.NODE_V8_COVERAGE, env.GITHUB_STEP_SUMMARY],
    ...allowedPlacesOf(root, config),
  ]);
}

/** Nothing can be opened that does not exist, so a missing folder is made. */
export function allowedPlacesOf(root: string, { runtime }: Config): string[] {
  const [home = '~'] = realHomes();
  const paths = runtime.allow.flatMap(({ path }) =>
    path === undefined
      ? []
      : resolve(
          root,
          path.replace(/^~(?=\/|$)/, () => home),
        ),
  );
  for (const path of paths) if (!existsSync(path)) mkdirSync(path, { recursive: true });
  return paths;
}

/** The fence is proved before each run, since a system may have the program and forbid its use. */
export function findFence(plan: FencePlan, path: string | undefined, platform = process.platform): Fence | NoFence {
  if (plan.closed.some((folder) => plan.open.includes(folder)))
    return { whyNot: 'the checkout or the temp folder is the home itself. Move it into a folder of its own.' };
  if (platform !== 'linux' && platform !== 'darwin')
    return { whyNot: 'this system has no fence. Use --container IMAGE, or WSL.' };
  const program = findProgram(platform === 'linux' ? 'bwrap' : 'sandbox-exec', path);
  if (!program)
    return {
      whyNot:
        platform === 'linux'
          ? 'bubblewrap is not installed. Install it, as with `sudo apt install bubblewrap`.'
          : 'sandbox-exec is not on PATH. Add /usr/bin to it.',
    };
  const args = platform === 'linux' ? bubblewrapArguments(plan) : seatbeltArguments(plan);
  const { stdout, stderr, error } = spawnSync(program, [...args, '/bin/sh', '-c', `echo started; ${proofOf(plan)}`], {
    encoding: 'utf8',
  });
  if (stdout === 'started\nholds\n')
    return { wrapper: platform === 'linux' ? deafened([program, ...args], path) : [program, ...args] };
  if (stdout === 'started\n') return { whyNot: `the fence does not hold. Check that ${program} is the real program.` };
  const cause = error?.message ?? stderr.trim().split('\n')[0];
  return {
    whyNot: `the fence did not start (${cause}). ${platform === 'linux' ? USER_NAMESPACES : 'One sandbox cannot start inside another.'}`,
  };
}

/** bubblewrap waits beside the command, and Ctrl-C would end it first. It ignores such signals, where `env` can arrange that. */
function deafened(wrapper: string[], path: string | undefined): string[] {
  const env = findProgram('env', `${path}:/usr/bin`) ?? 'env';
  const [ignore, heed] = ['ignore', 'default'].map((how) => `--${how}-signal=${FORWARDED_SIGNALS.join()}`) as [
    string,
    string,
  ];
  return spawnSync(env, [ignore, '/bin/sh', '-c', ':']).status === 0 ? [env, ignore, ...wrapper, env, heed] : wrapper;
}

/** A shell line that fails if a closed folder can be written to, or a moved one is not in its place. It writes nothing. */
function proofOf({ closed, moved = [] }: FencePlan): string {
  return [
    ...closed.map((folder) => `[ ! -w ${shellWord(folder)} ]`),
    ...moved.map(({ source, place }) => `[ ${shellWord(source)} -ef ${shellWord(place)} ]`),
    'echo holds',
  ].join(' && ');
}

/** A folder comes before what lies in it, because the later rule wins. */
function rulesOf({ closed, open }: FencePlan): { path: string; isOpen: boolean }[] {
  return [
    ...closed.map((path) => ({ path, isOpen: false })),
    ...open.filter((path) => closed.some((folder) => isIn(folder, path))).map((path) => ({ path, isOpen: true })),
  ].sort((a, b) => a.path.length - b.path.length);
}

function bubblewrapArguments(plan: FencePlan): string[] {
  return [
    ...['--dev-bind', '/', '/', '--setenv', 'SPAWN_RATCHET_FENCE', '1', ...(plan.isOffline ? ['--unshare-net'] : [])],
    ...(plan.userId === undefined
      ? []
      : ['--unshare-user', '--uid', `${plan.userId}`, plan.userId ? '--cap-drop' : '--cap-add', 'ALL']),
    ...rulesOf(plan).flatMap(({ path, isOpen }) => [isOpen ? '--bind' : '--ro-bind', path, path]),
    ...(plan.moved ?? []).flatMap(({ source, place }) => ['--bind', source, place]),
    '--',
  ];
}

/** Paths go in as parameters, so that none is read as a part of the profile. */
export function seatbeltArguments(plan: FencePlan): string[] {
  const rules = rulesOf(plan);
  const profile = rules.map(
    ({ isOpen }, at) => `(${isOpen ? 'allow' : 'deny'} file-write* (subpath (param "P${at}")))`,
  );
  return [
    ...rules.flatMap(({ path }, at) => ['-D', `P${at}=${path}`]),
    '-p',
    ['(version 1)', '(allow default)', ...profile].join('\n'),
  ];
}
