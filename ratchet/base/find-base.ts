import { InputError } from '../../packages/errors';
import type { Repository } from '../../packages/files/git';
import { ciEvent, type CiEvent } from './ci-event';
import { History } from './history';

export interface BaseChoice {
  /** Absent when there is nothing to compare with. */
  commit?: string;
  why: string;
  isDefaultBranchPush?: boolean;
}

const USUAL_DEFAULTS = ['main', 'master', 'trunk'];
const REMEDY =
  'Fetch the full history (fetch-depth: 0 on GitHub, GIT_DEPTH: 0 on GitLab), name the base with --base REF, or skip the comparison with --no-base.';

/** `ref` is the value of --base, or false for --no-base. A base that should exist and cannot be had is an error. */
export function findBase(
  repository: Repository | undefined,
  ref: string | false | undefined,
  env: NodeJS.ProcessEnv,
): BaseChoice {
  if (ref === false) return { why: '--no-base was given' };
  const event = ref === undefined ? ciEvent(env) : undefined;
  const choice = repository ? choose(repository, ref, event) : missing('this is not a git repository');
  if (!('isMissing' in choice)) return { ...choice, isDefaultBranchPush: event?.isDefaultBranchPush };
  if (ref === undefined && !event) return { why: choice.why };
  throw new InputError(`Cannot tell whether the list grew: ${choice.why}.`, REMEDY);
}

type Attempt = BaseChoice | { why: string; isMissing: true };

function missing(why: string, history?: History): Attempt {
  return { why: history?.fetchComplaint ? `${why} (${history.fetchComplaint})` : why, isMissing: true };
}

function choose(repository: Repository, ref: string | undefined, event: CiEvent | undefined): Attempt {
  const history = new History(repository);
  const head = history.resolve('HEAD');
  if (head === undefined) {
    const { ok, complaint } = repository.attempt(['symbolic-ref', '--quiet', 'HEAD']);
    return ok && ref === undefined && !event
      ? { why: 'this is the first commit' }
      : missing(complaint.split('\n')[0] || 'HEAD has no commit');
  }
  const merging = history.mergeHead;
  const mergeBaseWith = (name: string, tip: string | undefined): Attempt => {
    if (tip === undefined) return missing(`${name} is not in this clone`, history);
    const commit = history.mergeBase(tip, merging ? [head, merging] : [head]);
    return commit
      ? { commit, why: `the merge base with ${name}` }
      : missing(`HEAD shares no history with ${name}`, history);
  };
  const exactly = (id: string, why: string): Attempt => {
    const commit = history.obtainCommit(id);
    return commit ? { commit, why } : missing(`${why}, ${id}, is not in this clone`, history);
  };

  if (ref !== undefined)
    return mergeBaseWith(ref, history.resolve(ref) ?? (history.isShallow ? obtain(history, ref, head) : undefined));
  if (event?.commit) return exactly(event.commit.id, event.commit.why);
  if (event?.target) {
    const { branch, id, why } = event.target;
    const parents = history.parentsOf(head);
    if (parents[0] && parents[1] && event.isTrialMerge?.(head, parents)) {
      return exactly(parents[0], `the first parent of the merge commit of ${why}`);
    }
    const tip = (branch ? history.obtainBranch(branch) : undefined) ?? (id ? history.obtainCommit(id) : undefined);
    return mergeBaseWith(`the target of ${why}`, tip);
  }
  const branch = defaultBranch(repository, history, event);
  return branch ? mergeBaseWith(branch.name, branch.tip) : missing('no default branch was found', history);
}

/** What --base names, in a shallow clone that lacks it. */
function obtain(history: History, ref: string, head: string): string | undefined {
  if (/^HEAD[~^]/.test(ref)) return history.deepenUntil(() => history.resolve(ref), [head]);
  const branch = ref.replace(/^refs\/(?:remotes|heads)\//, '').replace(`${history.remote}/`, '');
  return history.obtainCommit(ref) ?? history.obtainBranch(branch);
}

function defaultBranch(
  repository: Repository,
  history: History,
  event: CiEvent | undefined,
): { name: string; tip?: string } | undefined {
  const { remote } = history;
  const fetched = (branch: string): { name: string; tip?: string } => ({
    name: `${remote}/${branch}`,
    tip: history.obtainBranch(branch),
  });
  if (remote && event?.defaultBranch) return fetched(event.defaultBranch);

  const remoteRefs = remote ? ['HEAD', ...USUAL_DEFAULTS].map((name) => `refs/remotes/${remote}/${name}`) : [];
  const localRefs = (event?.defaultBranch ? [event.defaultBranch] : USUAL_DEFAULTS).map((name) => `refs/heads/${name}`);
  const listing = repository.answer([
    'for-each-ref',
    '--format=%(refname) %(objectname) %(symref)',
    ...remoteRefs,
    ...localRefs,
  ]);
  const rows = listing?.split('\n').map((row) => row.trim().split(' ')) ?? [];
  const firstOf = (refs: string[]): { name: string; tip?: string } | undefined => {
    const [ref, tip, target] = refs.map((wanted) => rows.find(([name]) => name === wanted)).find(Boolean) ?? [];
    return ref ? { name: (target ?? ref).replace(/^refs\/\w+\//, ''), tip } : undefined;
  };
  const known = firstOf(remoteRefs) ?? firstOf(localRefs);
  if (known || !(event || history.isShallow)) return known;
  const branch = history.remoteDefaultBranch();
  return branch === undefined ? undefined : fetched(branch);
}
