import { SETUP_ENTRY, type Runner } from './runner';

export const mocha: Runner = {
  name: 'mocha',
  command: /\b_?mocha\b/,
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
  },
  variables: { own: /^MOCHA_\w+$/ },
  sharesProcess: true,
  watch(watcher) {
    if (!watcher.script.includes('mocha')) return;
    watcher.onEvent((name, [, file]) => {
      if ((name === 'pre-require' || name === 'post-require') && typeof file === 'string')
        watcher.fileStarts(file, true);
    });
  },
};
