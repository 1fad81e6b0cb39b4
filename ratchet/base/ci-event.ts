import { InputError, messageOf } from '../../packages/errors';
import { readIfPresent } from '../../packages/files/disk';

/** What a CI service says about the change under test. */
export interface CiEvent {
  defaultBranch?: string;
  /** The base itself. */
  commit?: { id: string; why: string };
  /** The change is proposed against this branch or commit. */
  target?: { branch?: string; id?: string; why: string };
  /** Whether HEAD is a merge that the service made to test the proposal. */
  isTrialMerge?: (head: string, parents: string[]) => boolean;
  isDefaultBranchPush?: boolean;
}

interface GitHubPayload {
  ref?: string;
  before?: string;
  repository?: { default_branch?: string };
  pull_request?: { base?: { ref?: string; sha?: string }; head?: { sha?: string } };
  merge_group?: { base_sha?: string };
}

/** Undefined outside CI. */
export function ciEvent(env: NodeJS.ProcessEnv): CiEvent | undefined {
  if (env.GITHUB_ACTIONS === 'true') return gitHubEvent(env);
  if (env.GITLAB_CI) return gitLabEvent(env);
  const isCi = (env.CI && !/^(?:false|0)$/i.test(env.CI)) || env.TF_BUILD || env.JENKINS_URL || env.TEAMCITY_VERSION;
  return isCi ? {} : undefined;
}

function gitHubEvent(env: NodeJS.ProcessEnv): CiEvent {
  const {
    ref = env.GITHUB_REF,
    before,
    repository,
    pull_request: pull,
    merge_group: group,
  } = readPayload(env.GITHUB_EVENT_PATH);
  const defaultBranch = repository?.default_branch;
  if (group?.base_sha) return { commit: { id: group.base_sha, why: 'the parent of the merge queue entry' } };
  if (pull ?? env.GITHUB_BASE_REF) {
    const proposed = pull?.head?.sha;
    return {
      // `base.sha` can lag behind the branch, so the branch comes first.
      target: { branch: pull?.base?.ref ?? env.GITHUB_BASE_REF, id: pull?.base?.sha, why: 'the pull request' },
      isTrialMerge: (head, parents) => parents[1] === proposed || (head === env.GITHUB_SHA && head !== proposed),
    };
  }
  const isDefaultBranchPush = env.GITHUB_EVENT_NAME === 'push' && ref === `refs/heads/${defaultBranch}`;
  return { defaultBranch, ...(isDefaultBranchPush && pushedOnto(before)) };
}

function gitLabEvent(env: NodeJS.ProcessEnv): CiEvent {
  // Each of these two is empty or too old in the other kind of merge request pipeline.
  if (env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA) {
    const target = { id: env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA, why: 'the merge request' };
    return { target, isTrialMerge: (head) => head !== env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA };
  }
  if (env.CI_MERGE_REQUEST_DIFF_BASE_SHA) {
    return { commit: { id: env.CI_MERGE_REQUEST_DIFF_BASE_SHA, why: "the base of the merge request's diff" } };
  }
  if (env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME) {
    return { target: { branch: env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME, why: 'the merge request' } };
  }
  const defaultBranch = env.CI_DEFAULT_BRANCH;
  const isDefaultBranchPush =
    (env.CI_PIPELINE_SOURCE ?? 'push') === 'push' && !!defaultBranch && env.CI_COMMIT_BRANCH === defaultBranch;
  return { defaultBranch, ...(isDefaultBranchPush && pushedOnto(env.CI_COMMIT_BEFORE_SHA)) };
}

/** `before` is all zeros for the push that creates a branch. */
function pushedOnto(before: string | undefined): CiEvent {
  const commit =
    before && !/^0+$/.test(before) ? { id: before, why: 'the default branch before this push' } : undefined;
  return { commit, isDefaultBranchPush: true };
}

function readPayload(path: string | undefined): GitHubPayload {
  if (!path) return {};
  try {
    return (JSON.parse(readIfPresent(path)?.toString() ?? '') as GitHubPayload | null) ?? {};
  } catch (error) {
    const cause = `Cannot read the event in GITHUB_EVENT_PATH (${messageOf(error)}).`;
    throw new InputError(cause, 'In a container, mount that file. Or name the base with --base.');
  }
}
