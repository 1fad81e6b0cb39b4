import { SETUP_ENTRY, type Runner, type Watcher } from './runner';

/** What vitest keeps in a global of each worker. */
interface WorkerState {
  filepath?: string;
  current?: Task;
  config?: { env?: object; root?: string };
}

/** A file, a group of tests or a test. */
interface Task {
  name: string;
  file?: Task;
  filepath?: string;
  tasks?: Task[];
  result?: { state?: string; errors?: unknown[] };
}

const COMMAND = /[\\/]vitest(?:\.mjs)?$/;

const stateIn = (globals: object): WorkerState | undefined => Reflect.get(globals, '__vitest_worker__');

export const vitest: Runner = {
  name: 'vitest',
  command: /\bvitest\b/,
  version: { of: 'vitest', oldest: 0 },
  packages: /^(?:@?vitest(?:[/-].*)?|vite(?:-node)?|tinypool)$/,
  configs: {
    names:
      /^(?:(?:vitest(?:[.-][\w-]+)*\.config(?:\.[\w-]+)?|vite\.config)\.[cm]?[jt]s|vitest\.(?:workspace|projects)\.(?:[cm]?[jt]s|json))$/,
    defaults: /^vite(?:st)?\.\w+\.\w+$/,
    fallback: /^vite\./,
    flags: ['-c', '--config', '--workspace'],
    preloadKeys: ['setupFiles'],
    globalSetupKeys: ['globalSetup'],
    variableKeys: ['env'],
    standsAlone: true,
  },
  setup: {
    advice: `put '${SETUP_ENTRY}' first in test.setupFiles, in each project`,
    list: ['test', 'setupFiles'],
    projects: [
      ['test', 'projects'],
      ['test', 'workspace'],
    ],
    runsInNode(valueAt) {
      const isInWorkerd =
        /cloudflare(?:Test|Pool)|pool-workers/.test(`${valueAt('plugins')} ${valueAt('test', 'pool')}`) ||
        valueAt('test', 'poolOptions', 'workers')?.constructor === Object;
      const isInBrowser = valueAt('test', 'browser') === undefined ? false : valueAt('test', 'browser', 'enabled');
      // Where `enabled` is not written out, a flag or a variable decides.
      return isInWorkerd ? false : typeof isInBrowser === 'boolean' ? !isInBrowser : undefined;
    },
    usesThreads: (setting, major) =>
      /threads/i.test(String(setting('pool') ?? (major < 2 && setting('threads') !== false && 'threads'))),
    finish(text, file) {
      // vite's own types know no `test` key.
      const needsTypes = /\.[cm]?ts$/.test(file) && /from ['"]vite['"]/.test(text) && !/['"]vitest[/'"]/.test(text);
      return needsTypes ? `/// <reference types="vitest/config" />${/\r?\n/.exec(text)?.[0] ?? '\n'}${text}` : text;
    },
    // vitest that is started above some packages runs their tests, and reads none of their configs.
    newConfig: {
      file: 'vitest.config.mjs',
      text: `import { defineConfig } from 'vitest/config';\n\nexport default defineConfig({\n  test: { setupFiles: ['${SETUP_ENTRY}'] },\n});\n`,
    },
  },
  variables: {
    own: /^(?:_*VITEST\w*|TINYPOOL_\w+)$/,
    inWorker: 'VITEST_WORKER_ID',
    // Tests read these as import.meta.env.
    ordinary: { names: /^(?:MODE|DEV|PROD|SSR|BASE_URL|TEST|FORCE_TTY)$/, sign: 'VITEST', areKept: true },
    configured() {
      const config = stateIn(globalThis)?.config;
      return config && { given: Object.keys({ ...config.env }), configFolder: config.root ?? '.', copied: /^VITE_/ };
    },
  },
  watch(watcher) {
    if (watcher.onlyFiles && COMMAND.test(watcher.script)) process.argv.push(...watcher.onlyFiles);
    const followed = new WeakSet<WorkerState>();
    watcher.onCompile((globals) => {
      const state = stateIn(globals);
      if (state?.filepath === undefined) return;
      watcher.fileStarts(state.filepath);
      if (!followed.has(state)) followFiles(state, watcher);
      followed.add(state);
    });
  },
};

/** A reporter on the command line would replace those of the config, so results are read when a worker leaves a file. */
function followFiles(state: WorkerState, watcher: Watcher): void {
  let { current } = state;
  // One traced run may be inside another.
  const outer = Object.getOwnPropertyDescriptor(state, 'current');
  const fileOf = (task: Task | undefined): Task | undefined => task?.file ?? task;
  const report = (file: string, { tasks, result }: Task, titles: string[]): void => {
    const status = result?.state === 'pass' ? 'passed' : result?.state === 'fail' ? 'failed' : 'skipped';
    const error = result?.errors?.[0];
    if (!tasks || error) watcher.testEnds({ file, titles, status, error, isGroup: !!tasks });
    for (const task of tasks ?? []) report(file, task, [...titles, task.name]);
  };
  Object.defineProperty(state, 'current', {
    configurable: true,
    get: () => current,
    set(next: Task | undefined) {
      const file = fileOf(current);
      if (file?.filepath !== undefined && file !== fileOf(next)) report(file.filepath, file, []);
      current = next;
      outer?.set?.(next);
    },
  });
}
