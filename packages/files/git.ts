import { execFile, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { errorCode, InputError } from '../errors';
import { foldersUpFrom, relativePath } from './disk';

// A hook's GIT_DIR would make git take whatever folder it runs in for the top. GIT_INDEX_FILE stays: it is what is
// being committed.
const DROPPED = /^GIT_(?:DIR|WORK_TREE|COMMON_DIR|PREFIX|\w+_PATHSPECS)$/;

const prefetched = new Map<string, Buffer>();

interface GitResult {
  ok: boolean;
  stdout: Buffer;
  complaint: string;
}

/** A git work tree, seen from one folder in it. Commands run at its top, so git's paths start with `prefix`. */
export class Repository {
  private constructor(
    readonly top: string,
    readonly prefix: string,
  ) {}

  static around(folder: string): Repository | undefined {
    const top = gitTopOf(folder);
    return top === undefined ? undefined : new Repository(top, top === folder ? '' : `${relativePath(top, folder)}/`);
  }

  at(prefix: string): Repository {
    return new Repository(this.top, prefix);
  }

  /** `.git`, or the folder that it points to in a linked worktree or a submodule. */
  get gitFolder(): string {
    const path = join(this.top, '.git');
    return statSync(path).isDirectory()
      ? path
      : resolve(
          this.top,
          readFileSync(path, 'utf8')
            .replace(/^gitdir: /, '')
            .trim(),
        );
  }

  /** Limits a command to this folder, whatever characters its name has. */
  get pathspec(): string[] {
    return this.prefix ? ['--', `:(literal)${this.prefix}`] : ['--'];
  }

  /** Runs a command while this process does something else. The next `attempt` at the same command takes its output. */
  prefetch(args: string[]): Promise<void> {
    return new Promise((resolve) => {
      execFile('git', args, { ...this.spawnOptions(), encoding: 'buffer', maxBuffer: Infinity }, (error, stdout) => {
        if (!error) prefetched.set([this.top, ...args].join('\0'), stdout);
        resolve();
      });
    });
  }

  /** Git is stopped once it has written `maxBuffer` bytes, and what it wrote is the output. */
  attempt(args: string[], input?: string, maxBuffer = Infinity): GitResult {
    const key = [this.top, ...args].join('\0');
    const ready = prefetched.get(key);
    if (ready && prefetched.delete(key)) return { ok: true, stdout: ready, complaint: '' };
    const { status, stdout, stderr, error } = spawnSync('git', args, {
      ...this.spawnOptions(),
      input,
      maxBuffer,
    });
    if (stdout?.length >= maxBuffer) return { ok: true, stdout, complaint: '' };
    if (status !== null || !error) return { ok: status === 0, stdout, complaint: stderr.toString().trim() };
    const complaint = errorCode(error) === 'ENOENT' ? 'git is not installed, or not on PATH' : error.message;
    return { ok: false, stdout: Buffer.alloc(0), complaint };
  }

  bytes(args: string[], input?: string, maxBuffer?: number): Buffer {
    const { ok, stdout, complaint } = this.attempt(args, input, maxBuffer);
    if (ok) return stdout;
    throw new InputError(`git ${args[0]} failed in ${this.top}: ${complaint}\n`, 'Mend that, then run this again.');
  }

  /** The output of a command that ends each record with NUL. */
  records(args: string[]): string[] {
    return splitRecords(this.bytes(args));
  }

  /** The output of a question that git may have no answer to. */
  answer(args: string[]): string | undefined {
    const { ok, stdout } = this.attempt(args);
    return ok ? stdout.toString().trim() : undefined;
  }

  private spawnOptions(): { cwd: string; env: NodeJS.ProcessEnv } {
    const inherited = Object.entries(process.env).filter(([name]) => !DROPPED.test(name));
    return {
      cwd: this.top,
      env: { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0' },
    };
  }
}

export function gitTopOf(start: string): string | undefined {
  for (const folder of foldersUpFrom(start)) if (existsSync(join(folder, '.git'))) return folder;
  return undefined;
}

export function splitRecords(output: Buffer): string[] {
  return output.toString().split('\0').slice(0, -1);
}
