import { SETUP_ENTRY, type Runner } from './runner';

/** The global in which `expect` keeps the path of the current test file. */
const EXPECT_STATE = Symbol.for('$$jest-matchers-object');

export const jest: Runner = {
  name: 'Jest',
  command: /\bjest\b/,
  packages: /^(?:@?jest(?:[/-].*)?|fb-watchman)$/,
  configs: {
    names: /^jest(?:[.-][\w-]+)*\.config(?:\.[\w-]+)?\.(?:[cm]?[jt]s|json)$/,
    flags: ['-c', '--config'],
    manifestKey: 'jest',
    preloadKeys: ['setupFiles', 'setupFilesAfterEnv', 'globalTeardown'],
    globalSetupKeys: ['globalSetup'],
    standsAlone: true,
  },
  setup: {
    advice: `put '${SETUP_ENTRY}' first in setupFiles, in each project`,
    list: ['setupFiles'],
    projects: ['projects'],
    flag: { text: `--setupFiles=${SETUP_ENTRY}`, before: ['--setupFiles', '--setup-files'] },
  },
  variables: { own: /^JEST_\w+$/, inWorker: 'JEST_WORKER_ID' },
  copiesEnv: true,
  watch: (watcher) =>
    watcher.onCompile((globals) => {
      const file = (globals[EXPECT_STATE] as { state?: { testPath?: string } } | undefined)?.state?.testPath;
      if (file !== undefined) watcher.fileStarts(file);
    }),
};

/** It runs Jest, reads Jest's key in package.json, and refuses setup files there. */
export const reactScripts: Runner = {
  name: 'react-scripts',
  command: /\b(?:react-scripts|craco|react-app-rewired) test\b/,
  setup: { advice: `add import '${SETUP_ENTRY}'; at the top of src/setupTests.js` },
  copiesEnv: true,
};
