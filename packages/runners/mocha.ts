import { SETUP_ENTRY, type Runner } from './runner';

/** A test or a hook. */
interface Runnable {
  file?: string;
  parent?: Runnable;
  title: string;
}

const STATUSES = { pass: 'passed', fail: 'failed', pending: 'skipped' } as const;

export const mocha: Runner = {
  name: 'mocha',
  command: /\b_?mocha\b/,
  version: { of: 'mocha', oldest: 2 },
  packages: /^(?:mocha|workerpool)$/,
  configs: {
    names: /^\.mocharc\.(?:[cm]?js|jsonc?|ya?ml)$/,
    flags: ['--config'],
    manifestKey: 'mocha',
    preloadKeys: ['require', 'file', 'spec'],
    globalSetupKeys: ['node-option', 'nodeOption'],
  },
  setup: {
    advice: `put '${SETUP_ENTRY}' first in require`,
    list: ['require'],
    flag: { text: `--require ${SETUP_ENTRY}`, before: ['-r', '--require', '--no-package', '--no-config', '--package'] },
    configSince: 6,
  },
  variables: { own: /^MOCHA_\w+$/ },
  sharesProcess: true,
  watch(watcher) {
    if (!watcher.script.includes('mocha')) return;
    const { onlyFiles } = watcher;
    watcher.onEvent((name, [first, second], emitter) => {
      if ((name === 'pre-require' || name === 'post-require') && typeof second === 'string')
        watcher.fileStarts(second, true);
      const status = STATUSES[name as keyof typeof STATUSES];
      // In parallel mode, another class repeats the events of each worker's runner.
      if (!Object.hasOwn(STATUSES, String(name)) || emitter.constructor.name !== 'Runner') return;
      const test = first as Runnable;
      watcher.testEnds({ file: test.file ?? test.parent?.file ?? '', titles: titlesOf(test), status, error: second });
    });
    if (!onlyFiles) return;
    // Files on the command line would only be added to those of the config.
    watcher.onLoad<{ prototype: object }>(/[\\/]mocha[\\/]lib[\\/]mocha\.c?js$/, ({ prototype }) => {
      // Any other file may hold hooks for all the tests.
      const isTest = (file: string): boolean => /[._-](?:test|spec)\.\w+$/.test(file);
      const isNeeded = (file: string): boolean => onlyFiles.includes(file) || !isTest(file);
      const lists = new WeakMap<object, string[]>();
      Object.defineProperty(prototype, 'files', {
        get() {
          return lists.get(this);
        },
        set(files: string[]) {
          lists.set(this, files.filter(isNeeded));
        },
      });
    });
  },
};

function titlesOf({ parent, title }: Runnable): string[] {
  // The root suite has no title.
  return parent ? [...titlesOf(parent), title] : [];
}
