import { SETUP_ENTRY, type Runner } from './runner';

/** The place in a script, right after `node`, where a flag can go. */
const BEFORE_FLAGS = /(?<=(?:^|[\s;&|(])(?:node|tsx))(?= (?:[^;&|]* )?--test(?:\s|$))/;
const TEST_NAME = /[._-](?:test|spec)\.[cm]?[jt]sx?$/;

export const nodeTest: Runner = {
  name: 'node:test',
  command: BEFORE_FLAGS,
  setup: {
    advice: `run node --import ${SETUP_ENTRY} --test`,
    inScript(line) {
      // Node loads what it is to require before what it is to import.
      const flag = /\s(?:-r|--require)[\s=]/.test(line) ? '--require' : '--import';
      return line.replace(new RegExp(BEFORE_FLAGS, 'g'), ` ${flag} ${SETUP_ENTRY}`);
    },
  },
  variables: {
    own: /^(?:NODE_TEST_\w+|WATCH_REPORT_DEPENDENCIES)$/,
    ordinary: { names: /^FORCE_COLOR$/, sign: 'NODE_TEST_CONTEXT' },
  },
  watch({ script, isMainThread, fileStarts }) {
    const isPlainFile = TEST_NAME.test(script) && !process.execArgv.includes('--test');
    if (isMainThread && script && (process.env.NODE_TEST_CONTEXT || isPlainFile)) fileStarts(script);
  },
};
