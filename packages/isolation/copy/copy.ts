// The throwaway copy that a sandbox and a container run on.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Repository } from '../../git';
import {
  cannot,
  errorCode,
  folderOf,
  InputError,
  isOutside,
  NOT_UTF8,
  pathAndFolders,
  realPath,
  relativePath,
} from '../../io';
import { commitCopy } from './copy-repository';
import { filesMatching } from './globs';

const LIST = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--exclude=node_modules/'];

export type Warn = (message: string) => void;

export interface Copy {
  folder: string;
  /** What git sees in it. */
  files: string[];
}

interface Listed {
  path: string;
  /** Undefined for a tracked file that has been deleted. */
  stats: fs.Stats | undefined;
}

export function repositoryToCopy(cwd: string): Repository {
  const repository = Repository.around(cwd);
  if (repository?.isAvailable) return repository;
  throw new InputError(
    'The throwaway copy is made of what git sees, and this is no git repository, or git is missing. Nothing was run.',
    'Run `git init` in the project, and have .gitignore name what should stay out.',
  );
}

/** The tree as git sees it, in a repository of one commit. `extraGlobs` add ignored files, and start at the working folder. */
export async function makeCopy(
  repository: Repository,
  folder: string,
  extraGlobs: string[],
  warn: Warn,
): Promise<Copy> {
  const { top, prefix } = repository;
  const extras = extraGlobs.flatMap((glob) => {
    const found = filesMatching(top, prefix, [glob], 'copy');
    if (found.length > 0) return [...found, ...found.flatMap((path) => behindLink(top, path))];
    throw new InputError(`--copy ${glob} matches nothing, so nothing was run.`, 'Build it first, or correct the glob.');
  });
  const listed = withoutThoseBehindLinks(listedIn(repository));
  const files = listed.flatMap(({ path, stats }) => (stats ? path : []));
  if (prefix !== '' && ![...files, ...extras].some((path) => path.startsWith(prefix)))
    throw new InputError(
      'Git sees no file in the working folder, so the copy would have none of its tests. Nothing was run.',
      'If git ignores this folder, add --copy .',
    );
  for (const { path } of listed.filter(({ path, stats }) => !stats && path.includes(NOT_UTF8)))
    warn(`${path} is not in the copy, because its name is not UTF-8.`);
  try {
    fs.mkdirSync(join(folder, prefix), { recursive: true });
    // Git reads the originals while they are being copied.
    const committed = commitCopy(
      repository,
      folder,
      listed.map(({ path }) => path),
    );
    const added = extras.map((path) => ({ path, stats: statsOf(join(top, path)) }));
    const copied = copyFiles(top, folder, withoutThoseBehindLinks([...listed, ...added]));
    for (const outcome of await Promise.allSettled([copied, committed]))
      if (outcome.status === 'rejected') throw outcome.reason;
  } catch (error) {
    throw cannot('write', folder, error);
  }
  return { folder, files };
}

/** A submodule, or another repository inside this one, becomes an ordinary folder. */
function listedIn(repository: Repository): Listed[] {
  return [...new Set(repository.records(LIST))].flatMap((record) => {
    const path = record.replace(/\/$/, '');
    const stats = statsOf(`${repository.top}/${path}`);
    if (!stats || stats.isFile() || stats.isSymbolicLink()) return { path, stats };
    const inner = stats.isDirectory() ? Repository.around(join(repository.top, path)) : undefined;
    return inner?.prefix === '' ? listedIn(inner).map((each) => ({ ...each, path: `${path}/${each.path}` })) : [];
  });
}

/** The files of a folder in the repository that a link leads to, without which the link would lead nowhere. */
function behindLink(top: string, path: string): string[] {
  const isLink = statsOf(join(top, path))?.isSymbolicLink() && fs.existsSync(join(top, path));
  const target = isLink && !path.includes('node_modules') ? relativePath(top, realPath(top, path)) : '';
  return target === '' || isOutside(target) ? [] : filesMatching(top, `${target}/`, ['.'], 'copy');
}

/** Git goes on listing the files of a folder that a link has replaced. */
function withoutThoseBehindLinks(listed: Listed[]): Listed[] {
  const links = new Set(listed.filter(({ stats }) => stats?.isSymbolicLink()).map(({ path }) => path));
  if (links.size === 0) return listed;
  return listed.filter(({ path }) => ![...pathAndFolders(folderOf(path))].some((folder) => links.has(folder)));
}

function statsOf(path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(path);
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw cannot('read', path, error);
  }
}

async function copyFiles(from: string, to: string, listed: Listed[]): Promise<void> {
  const files = new Map(listed.flatMap(({ path, stats }) => (stats ? [[path, stats] as const] : [])));
  for (const folder of new Set([...files.keys()].map(dirname))) fs.mkdirSync(join(to, folder), { recursive: true });
  let done = 0;
  for (const [path, stats] of files) {
    // Lets the next git command start.
    if (done++ % 200 === 0) await setImmediate();
    const [source, target] = [`${from}/${path}`, `${to}/${path}`];
    try {
      if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source), target);
      // Without this flag Node truncates the new file first, which takes longer than the copy.
      else fs.copyFileSync(source, target, fs.constants.COPYFILE_EXCL);
      fs.lutimesSync(target, stats.atime, stats.mtime);
    } catch (error) {
      throw errorCode(error) === 'EACCES' ? cannot('read', source, error) : error;
    }
  }
}
