import { SETUP_ENTRY, type Runner } from './runner';

const NODE_ARG = `--import=${SETUP_ENTRY}`;

export const tap: Runner = {
  name: 'tap',
  command: /(?:^|[\s;&|(])tap(?:\s|$)/,
  packages: /^(?:tap|@tapjs\/.*)$/,
  configs: { names: /^\.taprc$/, manifestKey: 'tap' },
  setup: {
    advice: `put '${NODE_ARG}' first in node-arg`,
    list: ['node-arg'],
    item: NODE_ARG,
    flag: { text: `--node-arg=${NODE_ARG}`, before: ['--node-arg'] },
  },
  variables: {
    own: /^(?:TAP(?:_\w+)?|_TAPJS_\w+)$/,
    ordinary: { names: /^(?:(?:FORCE|NO)_COLOR|NODE_OPTIONS)$/, sign: 'TAP_CHILD_ID' },
  },
  watch({ script, isMainThread, fileStarts }) {
    if (isMainThread && script && process.env.TAP_CHILD_ID) fileStarts(script);
  },
};
