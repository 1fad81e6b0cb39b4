import { SETUP_ENTRY, type Runner } from './runner';

/** What vitest keeps in a global of each worker. */
interface WorkerState {
  filepath?: string;
  config?: { env?: object; root?: string };
}

const stateIn = (globals: object): WorkerState | undefined => Reflect.get(globals, '__vitest_worker__');

export const vitest: Runner = {
  name: 'vitest',
  command: /\bvitest\b/,
  packages: /^(?:@?vitest(?:[/-].*)?|vite(?:-node)?|tinypool)$/,
  configs: {
    names: /^(?:vitest(?:[.-][\w-]+)*\.config(?:\.[\w-]+)?|vitest\.workspace|vite\.config)\.[cm]?[jt]s$/,
    fallback: /^vite\./,
    flags: ['-c', '--config'],
    preloadKeys: ['setupFiles'],
    globalSetupKeys: ['globalSetup'],
    variableKeys: ['env'],
    standsAlone: true,
  },
  setup: {
    advice: `put '${SETUP_ENTRY}' first in test.setupFiles, in each project`,
    list: ['test', 'setupFiles'],
    projects: ['test', 'projects'],
    runsOutsideNode: (valueAt) => valueAt('test', 'browser', 'enabled') === true,
    finish(text, file) {
      // vite's own types know no `test` key.
      const needsTypes = /\.[cm]?ts$/.test(file) && /from ['"]vite['"]/.test(text) && !/['"]vitest[/'"]/.test(text);
      return needsTypes ? `/// <reference types="vitest/config" />${/\r?\n/.exec(text)?.[0] ?? '\n'}${text}` : text;
    },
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
  watch: (watcher) =>
    watcher.onCompile((globals) => {
      const file = stateIn(globals)?.filepath;
      if (file !== undefined) watcher.fileStarts(file);
    }),
};
