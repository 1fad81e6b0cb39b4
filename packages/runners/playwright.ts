import { SETUP_ENTRY, type Runner } from './runner';

export const playwright: Runner = {
  name: 'Playwright Test',
  command: /\bplaywright test\b/,
  packages: /^@?playwright(?:[/-].*)?$/,
  configs: {
    names: /^playwright(?:[.-][\w-]+)*\.config\.[cm]?[jt]s$/,
    preloadKeys: ['globalTeardown'],
    globalSetupKeys: ['globalSetup'],
  },
  setup: { advice: `add import '${SETUP_ENTRY}'; at the top of its config, if its tests spawn` },
  variables: {
    own: /^(?:PW(?:TEST)?_\w+|PWDEBUG|PLAYWRIGHT_\w+|TEST_(?:WORKER|PARALLEL)_INDEX)$/,
    inWorker: 'TEST_WORKER_INDEX',
    ordinary: { names: /^(?:FORCE_COLOR|DEBUG_COLORS|BROWSERSLIST_IGNORE_OLD_DATA)$/, sign: 'PLAYWRIGHT_TEST' },
  },
};
