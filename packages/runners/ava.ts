import type * as Threads from 'node:worker_threads';
import { SETUP_ENTRY, type Runner } from './runner';

/** AVA gives this to a thread as its data, and to a child process as a message. */
type WithOptions = { options?: { file?: unknown; environmentVariables?: object } } | null | undefined;

const WORKER = /[\\/]ava[\\/]lib[\\/]worker[\\/]/;

export const ava: Runner = {
  name: 'AVA',
  command: /\bava\b/,
  packages: /^ava$/,
  configs: {
    names: /^ava\.config\.[cm]?js$/,
    flags: ['--config'],
    manifestKey: 'ava',
    preloadKeys: ['require'],
    variableKeys: ['environmentVariables'],
  },
  setup: { advice: `put '${SETUP_ENTRY}' first in require`, list: ['require'] },
  variables: {
    own: /^AVA_\w+$/,
    configured() {
      if (!WORKER.test(process.argv[1] ?? '')) return undefined;
      const { options } = { ...((require('node:worker_threads') as typeof Threads).workerData as WithOptions) };
      // A child process has had its message by now.
      return { written: Object.keys({ ...options?.environmentVariables }), configFolder: '.' };
    },
  },
  watch(watcher) {
    if (!WORKER.test(watcher.script)) return;
    const note = (data: WithOptions): void => {
      if (typeof data?.options?.file === 'string') watcher.fileStarts(data.options.file);
    };
    note(watcher.workerData as WithOptions);
    watcher.onEvent((name, [message]) => name === 'message' && note((message as { ava?: WithOptions })?.ava));
  },
};
