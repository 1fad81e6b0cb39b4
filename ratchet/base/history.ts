import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../../packages/files/git';

const DEEPENINGS = ['--deepen=50', '--deepen=1000', '--unshallow'];
const COMMIT_ID = /^[0-9a-f]{40}(?:[0-9a-f]{24})?$/;

/** Questions about commits. Where the answer lies outside the clone, it is fetched. */
export class History {
  /** What git said when a fetch last failed. */
  fetchComplaint = '';
  private knownShallow: boolean | undefined;

  constructor(private readonly repository: Repository) {}

  /** Checks that the commit is really there: `git show` on a lost one looks like a missing file. */
  resolve(ref: string): string | undefined {
    return this.repository.answer(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
  }

  /** Reads the commit itself, because a shallow clone hides its parents from every other command. */
  parentsOf(commit: string): string[] {
    const [header = ''] = this.repository.bytes(['cat-file', 'commit', commit]).toString().split('\n\n');
    return [...header.matchAll(/^parent (\w+)$/gm)].map(([, id = '']) => id);
  }

  /** The commit that is being merged. */
  get mergeHead(): string | undefined {
    return existsSync(join(this.repository.gitFolder, 'MERGE_HEAD')) ? this.resolve('MERGE_HEAD') : undefined;
  }

  get isShallow(): boolean {
    return (this.knownShallow ??= this.repository.answer(['rev-parse', '--is-shallow-repository']) === 'true');
  }

  get remote(): string | undefined {
    const remotes = this.repository.answer(['remote'])?.split('\n').filter(Boolean) ?? [];
    return remotes.includes('origin') ? 'origin' : remotes[0];
  }

  obtainCommit(id: string): string | undefined {
    return this.resolve(id) ?? (COMMIT_ID.test(id) && this.fetchTip(id) ? this.resolve(id) : undefined);
  }

  obtainBranch(branch: string): string | undefined {
    const ref = `refs/remotes/${this.remote}/${branch}`;
    return this.resolve(ref) ?? (this.fetchTip(`+refs/heads/${branch}:${ref}`) ? this.resolve(ref) : undefined);
  }

  /** The remote's own word on its default branch. */
  remoteDefaultBranch(): string | undefined {
    const { remote } = this;
    const answer = remote && this.repository.answer(['ls-remote', '--symref', '--', remote, 'HEAD']);
    return /^ref: refs\/heads\/(\S+)/.exec(answer ?? '')?.[1];
  }

  /** With several heads, it is the merge base with the commit that would merge them. */
  mergeBase(tip: string, heads: string[]): string | undefined {
    if (heads.includes(tip)) return tip;
    return this.deepenUntil(() => this.repository.answer(['merge-base', tip, ...heads]), [tip, ...heads]);
  }

  deepenUntil(find: () => string | undefined, commits: string[]): string | undefined {
    let found = find();
    for (const deepening of DEEPENINGS) {
      if (found !== undefined || !this.isShallow) break;
      // A commit that was never pushed cannot be asked for.
      if (!this.fetch([deepening], commits) && !this.fetch([deepening], [])) break;
      this.knownShallow = undefined;
      found = find();
    }
    return found;
  }

  private fetchTip(refspec: string): boolean {
    // --depth would make a full clone shallow.
    return this.fetch(this.isShallow ? ['--depth=1'] : [], [refspec]);
  }

  private fetch(flags: string[], refspecs: string[]): boolean {
    const { remote } = this;
    if (!remote) return false;
    const quietly = ['--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--no-auto-gc'];
    const { ok, complaint } = this.repository.attempt(['fetch', ...quietly, ...flags, '--', remote, ...refspecs]);
    this.fetchComplaint = ok ? '' : (complaint.split('\n')[0] ?? '');
    return ok;
  }
}
