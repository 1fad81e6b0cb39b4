// Programs that start test runners, and may replay an earlier run from a cache in their place.

export const TASK_RUNNER = /[\\/](?:turbo|nx|lerna|wireit|moon|lage)(?:\.[cm]?js)?$/;

/** These make them run each task, and leave no daemon. */
export const WITHOUT_REPLAY = {
  TURBO_FORCE: 'true',
  TURBO_DAEMON: 'false',
  NX_SKIP_NX_CACHE: 'true',
  NX_SKIP_REMOTE_CACHE: 'true',
  NX_DAEMON: 'false',
};
