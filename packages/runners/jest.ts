import { SETUP_ENTRY, type Runner, type Watcher } from './runner';

/** The global in which `expect` keeps the path of the current test file. */
const EXPECT_STATE = Symbol.for('$$jest-matchers-object');

const COMMAND = /[\\/]jest(?:\.js)?$/;

interface FileResult {
  testFilePath: string;
  testExecError?: unknown;
  testResults: { ancestorTitles: string[]; title: string; status: string; failureMessages: string[] }[];
}

export const jest: Runner = {
  name: 'Jest',
  command: /\bjest\b/,
  version: { of: 'jest', oldest: 24 },
  packages: /^(?:@?jest(?:[/-].*)?|fb-watchman)$/,
  configs: {
    names: /^jest(?:[.-][\w-]+)*\.config(?:\.[\w-]+)?\.(?:[cm]?[jt]s|json)$/,
    defaults: /^jest\.config\.\w+$/,
    flags: ['-c', '--config'],
    manifestKey: 'jest',
    preloadKeys: ['setupFiles', 'setupFilesAfterEnv', 'globalTeardown'],
    globalSetupKeys: ['globalSetup'],
    standsAlone: true,
  },
  setup: {
    advice: `put '${SETUP_ENTRY}' first in setupFiles, in each project`,
    list: ['setupFiles'],
    projects: [['projects']],
    usesThreads: (setting) => setting('workerThreads') === true,
    flag: { text: `--setupFiles=${SETUP_ENTRY}`, before: ['--setupFiles', '--setup-files'] },
  },
  variables: { own: /^JEST_\w+$/, inWorker: 'JEST_WORKER_ID' },
  copiesEnv: true,
  daemons: ['watchman'],
  watch(watcher) {
    // Jest takes each name for a regular expression.
    const patterns = watcher.onlyFiles?.map((file) => file.replace(/[^\w/-]/g, '.'));
    if (patterns && COMMAND.test(watcher.script)) process.argv.push('--passWithNoTests', ...patterns);
    watcher.onCompile((globals) => {
      const file = (globals[EXPECT_STATE] as { state?: { testPath?: string } } | undefined)?.state?.testPath;
      if (file !== undefined) watcher.fileStarts(file);
    });
    // Each file's result is added to the totals through this function, whatever ran it and whatever reports it.
    type Results = { addResult(totals: unknown, result: FileResult): void };
    watcher.onLoad<Results>(/[\\/]@jest[\\/]test-result[\\/]build[\\/]index\.js$/, (results) => ({
      ...results,
      addResult: (totals, result) => (report(result, watcher), results.addResult(totals, result)),
    }));
  },
};

function report({ testFilePath: file, testExecError, testResults }: FileResult, watcher: Watcher): void {
  if (testExecError) watcher.testEnds({ file, titles: [], status: 'failed', error: testExecError, isGroup: true });
  for (const { ancestorTitles, title, status, failureMessages } of testResults) {
    const outcome = status === 'passed' || status === 'failed' ? status : 'skipped';
    watcher.testEnds({ file, titles: [...ancestorTitles, title], status: outcome, error: failureMessages[0] });
  }
}

/** It runs Jest, reads Jest's key in package.json, and refuses setup files there. */
export const reactScripts: Runner = {
  name: 'react-scripts',
  command: /\b(?:react-scripts|craco|react-app-rewired) test\b/,
  setup: { advice: `add import '${SETUP_ENTRY}'; at the top of src/setupTests.js` },
  copiesEnv: true,
};
