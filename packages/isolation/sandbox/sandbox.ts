// `guard --sandbox`: the inner guard runs under bubblewrap.
import { spawnSync } from 'node:child_process';
import {
  constants,
  copyFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { DENIED_LOG, type Overlay } from '../../hermetic';
import { cannot, InputError, relativePath } from '../../io';
import { findProgram } from '../../supervisor';
import type { IsolatedRun } from '../isolated-run';
import { networkNamespace } from '../offline';
import { OWN_CLI, ownFiles } from '../own-files';
import { isIn } from '../places';
import { identityOf, processNamespace } from '../proofs';
import { relay } from '../relay';
import { mountsFor, type Mounts } from './mounts';

const NAMESPACES = ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--die-with-parent', '--cap-drop', 'ALL'];
const READ_ONLY_HOST = ['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc'];

type Mount = [...flags: string[], destination: string];

/** Gives the path of a bubblewrap that works here. */
export function findBubblewrap(): string {
  const bwrap = findProgram('bwrap', process.env.PATH);
  if (!bwrap)
    throw new InputError(
      '--sandbox needs bubblewrap, which is not installed. Nothing was run.',
      'Install it, as with `sudo apt install bubblewrap`, or use --container IMAGE.',
    );
  assertStarts([bwrap, ...NAMESPACES, ...READ_ONLY_HOST]);
  return bwrap;
}

export async function runInSandbox(bwrap: string, run: IsolatedRun): Promise<number> {
  const { box, copy, repository, isOffline } = run;
  const { top, prefix } = repository;
  const env: Overlay = { ...box.environment([run.handedOn, corepackHome()]), [DENIED_LOG]: undefined };
  const mounts = mountsFor(top, copy, box.root, env);
  const scratch = [box.root];
  const [own, marker] = [join(box.root, 'guard'), join(box.root, 'containerenv')];
  // A traced run around this one adds its preload to every spawn, and the sandbox hides that file.
  const preloads = env.NODE_OPTIONS ? ['--setenv', 'NODE_OPTIONS', env.NODE_OPTIONS] : ['--unsetenv', 'NODE_OPTIONS'];
  const wrapperWith = (layers: Mount[]): string[] => {
    const all: Mount[] = [
      ...mounts.hidden.map((folder): Mount => ['--tmpfs', folder]),
      ...mounts.readable.map((path): Mount => ['--ro-bind', path, path]),
      ...scratch.map((folder): Mount => ['--bind', folder, folder]),
      ['--bind', copy.folder, top],
      ['--ro-bind', marker, '/run/.containerenv'],
      ...layers,
    ];
    // A folder is mounted before what lies in it.
    all.sort((a, b) => String(a.at(-1)).length - String(b.at(-1)).length);
    const network = isOffline ? ['--unshare-net'] : [];
    return [
      bwrap,
      ...NAMESPACES,
      ...network,
      ...preloads,
      ...READ_ONLY_HOST,
      ...all.flat(),
      '--chdir',
      join(top, prefix),
    ];
  };

  let wrapper: string[];
  const layers = layersOf(mounts, top, copy.folder);
  try {
    writeFileSync(marker, '');
    for (const [path, source] of ownFiles()) {
      mkdirSync(dirname(join(own, path)), { recursive: true });
      copyFileSync(source, join(own, path), constants.COPYFILE_EXCL);
    }
    wrapper = wrapperWith(layers.map(({ source, place }) => ['--overlay-src', source, '--tmp-overlay', place]));
    // Overlays need bubblewrap 0.11, and a kernel and a file system that allow them.
    if (failureToStart(wrapper) !== undefined) {
      wrapper = wrapperWith(
        layers.map(({ source, place }, index) => {
          const twin = join(dirname(copy.folder), `modules-${index}`);
          cpSync(source, twin, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
          return ['--bind', twin, place];
        }),
      );
      assertStarts(wrapper);
    }
  } catch (error) {
    throw cannot('write', box.root, error);
  }
  const inside = {
    isolation: isOffline ? 'sandbox, offline' : 'sandbox',
    outerNetwork: isOffline ? networkNamespace() : undefined,
    outside: {
      processes: processNamespace(),
      folders: Object.fromEntries([top, ...mounts.homes].map((folder) => [folder, identityOf(folder)])),
      writable: ['/dev', '/proc', top, ...mounts.hidden, ...scratch, ...layers.map(({ place }) => place)],
    },
  };
  return relay({ wrapper: [...wrapper, '--'], inside, args: run.args, stdio: run.stdio, env, cli: join(own, OWN_CLI) });
}

/** Nothing can be mounted on a link, so a linked node_modules becomes a folder in the copy. */
function layersOf({ layered, hidden }: Mounts, top: string, copy: string): { source: string; place: string }[] {
  return layered.map((folder) => {
    const source = realpathSync(folder);
    if (!isIn(top, folder)) return { source, place: hidden.some((each) => isIn(each, folder)) ? folder : source };
    const inCopy = join(copy, relativePath(top, folder));
    if (lstatSync(inCopy, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(inCopy);
    return { source, place: folder };
  });
}

/** The box links to the package managers that corepack has installed, so they must stay in sight. */
function corepackHome(): Overlay {
  const { COREPACK_HOME, XDG_CACHE_HOME = join(homedir(), '.cache') } = process.env;
  const folder = COREPACK_HOME ?? join(XDG_CACHE_HOME, 'node/corepack');
  return { COREPACK_HOME: existsSync(folder) ? folder : undefined };
}

function assertStarts(wrapper: string[]): void {
  const failure = failureToStart(wrapper);
  if (failure === undefined) return;
  throw new InputError(
    `Bubblewrap cannot make a sandbox here, so nothing was run (${failure}).`,
    'On Ubuntu 24.04, run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0. In a container, allow user namespaces. Or use --container IMAGE.',
  );
}

function failureToStart([file = '', ...args]: string[]): string | undefined {
  const { stdout, stderr, error } = spawnSync(file, [...args, '--', '/bin/sh', '-c', 'echo started'], {
    encoding: 'utf8',
  });
  return stdout === 'started\n' ? undefined : (error?.message ?? (stderr.trim().split('\n')[0] || 'it ran nothing'));
}
