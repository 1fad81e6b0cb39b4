// The copy of a work tree that trials run on, with its ignored files and its git history.
import * as fs from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Repository } from '../git';
import { removeFolder } from '../hermetic';
import { cannot, errorCode, foldersUpFrom, InputError, megabytes } from '../io';
import { isIn } from '../isolation';

interface Entry {
  source: string;
  kind: 'file' | 'folder' | 'link';
  /** What the copy looked like when it was made. */
  stamp?: string;
}

/** Our own locks and logs, and the records of other worktrees, which lead back to them. */
const LEFT_OUT = /^\.git\/(?:spawn-ratchet|worktrees|index\.lock)$/;
const BLOCK_BYTES = 4096;

export class TreeCopy {
  folder: string;
  /** By path from the top. A folder comes before what is in it. */
  private readonly entries = new Map<string, Entry>();
  private bytes = 0;

  /** `parent` is a private folder of our own. */
  constructor(
    readonly top: string,
    private readonly parent: string,
    private readonly checkInterrupt: () => void,
  ) {
    // Node looks for packages in each folder above a project too.
    let folder = parent;
    for (const above of [...foldersUpFrom(dirname(top))].reverse()) {
      if (!fs.existsSync(join(above, 'node_modules'))) continue;
      fs.mkdirSync((folder = join(folder, 'up')), { recursive: true });
      fs.symlinkSync(join(above, 'node_modules'), join(folder, 'node_modules'), 'junction');
    }
    this.folder = join(folder, 'copy', basename(top).replaceAll(' ', '-'));
  }

  /** Makes the copy, or takes back all that the last run did to it. */
  async refresh(): Promise<void> {
    try {
      if (this.entries.size === 0) await this.list();
      fs.mkdirSync(this.folder, { recursive: true });
      const intact = new Set<string>();
      this.removeChanged('', intact);
      let done = 0;
      for (const [path, entry] of this.entries) {
        if (intact.has(path)) continue;
        if (done++ % 500 === 0) await this.letSignalsIn();
        this.copy(path, entry);
      }
    } catch (error) {
      throw errorCode(error) ? cannot('write', this.parent, error) : error;
    }
  }

  /** Gives the copy a path with a space in it, or one without. */
  rename(hasSpace: boolean): void {
    const holder = join(dirname(dirname(this.folder)), hasSpace ? 'a copy' : 'copy');
    if (fs.existsSync(this.folder)) fs.renameSync(dirname(this.folder), holder);
    this.folder = join(holder, basename(this.folder));
  }

  /** A link in its place could lead out of the copy. */
  write(path: string, bytes: Buffer): void {
    const target = join(this.folder, path);
    try {
      fs.mkdirSync(dirname(target), { recursive: true });
      if (fs.existsSync(target) && !isIn(this.folder, fs.realpathSync(target))) fs.unlinkSync(target);
      fs.writeFileSync(target, bytes);
    } catch (error) {
      throw cannot('write', this.parent, error);
    }
  }

  private async list(): Promise<void> {
    await this.addFolder('', this.top);
    const gitFolder = this.entries.get('.git')?.kind === 'file' ? Repository.around(this.top)?.gitFolder : undefined;
    if (gitFolder && fs.existsSync(gitFolder)) {
      // A linked worktree or a submodule keeps its repository elsewhere, where a run must not commit.
      const shared = fs.existsSync(join(gitFolder, 'commondir')) ? join(gitFolder, '../..') : gitFolder;
      this.entries.set('.git', { source: shared, kind: 'folder' });
      await this.addFolder('.git/', shared);
      for (const name of ['HEAD', 'index'])
        this.entries.set(`.git/${name}`, { source: join(gitFolder, name), kind: 'file' });
    }
    const { bavail, bsize } = fs.statfsSync(this.parent);
    if (this.bytes > bavail * bsize)
      throw new InputError(
        `A copy of ${this.top} needs ${megabytes(this.bytes)}, and the temp folder has ${megabytes(bavail * bsize)} free. Nothing was run.`,
        'Free some space, or point TMPDIR to a larger disk.',
      );
  }

  private async addFolder(prefix: string, folder: string): Promise<void> {
    if (this.entries.size % 50 === 0) await this.letSignalsIn();
    for (const each of unlessGone(() => fs.readdirSync(folder, { withFileTypes: true })) ?? []) {
      const [path, source] = [prefix + each.name, join(folder, each.name)];
      const kind = each.isDirectory() ? 'folder' : each.isSymbolicLink() ? 'link' : each.isFile() && 'file';
      // The temp folder may lie in the checkout.
      if (!kind || LEFT_OUT.test(path) || source === dirname(this.parent)) continue;
      this.entries.set(path, { source, kind });
      this.bytes += BLOCK_BYTES / 2 + (kind === 'file' ? (unlessGone(() => fs.lstatSync(source).size) ?? 0) : 0);
      if (kind === 'folder') await this.addFolder(`${path}/`, source);
    }
  }

  private removeChanged(prefix: string, intact: Set<string>): void {
    for (const each of fs.readdirSync(join(this.folder, prefix), { withFileTypes: true })) {
      const path = prefix + each.name;
      const [entry, target] = [this.entries.get(path), `${this.folder}/${path}`];
      if (each.isDirectory() && entry?.kind === 'folder') {
        intact.add(path);
        this.removeChanged(`${path}/`, intact);
      } else if (entry?.stamp === stampOf(target)) intact.add(path);
      else removeFolder(target);
    }
  }

  private copy(path: string, entry: Entry): void {
    const { source, kind } = entry;
    const target = `${this.folder}/${path}`;
    if (kind === 'folder') return fs.mkdirSync(target);
    unlessGone(() => {
      if (kind === 'link') fs.symlinkSync(this.targetOf(source), target);
      else {
        fs.copyFileSync(source, target, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
        // Build tools compare the times of sources and outputs.
        const { atimeMs, mtimeMs } = fs.statSync(source);
        fs.utimesSync(target, atimeMs / 1000, mtimeMs / 1000);
      }
      if (path === '.git/config')
        fs.writeFileSync(target, fs.readFileSync(target, 'utf8').replace(/^\s*(?:worktree =|bare = true).*$/gm, ''));
      entry.stamp = stampOf(target);
    });
  }

  /** A link into the tree leads to the same place in the copy, and a link out of it to where it led. */
  private targetOf(link: string): string {
    const written = resolve(dirname(link), fs.readlinkSync(link));
    const real = !isIn(this.top, written) && fs.existsSync(written) ? fs.realpathSync(written) : written;
    return isIn(this.top, real) ? relative(dirname(link), real) || '.' : written;
  }

  private async letSignalsIn(): Promise<void> {
    await setImmediate();
    this.checkInterrupt();
  }
}

function stampOf(path: string): string {
  const { ino, ctimeMs, size } = fs.lstatSync(path);
  return `${ino} ${ctimeMs} ${size}`;
}

/** The user goes on working, so a file may go at any time. One that cannot be read is of no use to the tests either. */
function unlessGone<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'EACCES'].includes(errorCode(error) ?? '')) return undefined;
    throw error;
  }
}
