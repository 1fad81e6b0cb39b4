import type * as Fs from 'node:fs';
import { SETUP_ENTRY, type Runner, type Watcher } from './runner';

/** The place in a script, right after `node`, where a flag can go. */
const BEFORE_FLAGS = /(?<=(?:^|[\s;&|(])(?:node|tsx))(?= (?:[^;&|]* )?--test(?:\s|$))/;
const TEST_NAME = /[._-](?:test|spec)\.[cm]?[jt]sx?$/;

interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  skip?: unknown;
  todo?: unknown;
  details?: { type?: string; error?: { cause?: unknown; failureType?: string } };
}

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
  watch(watcher) {
    const { script, isMainThread, onlyFiles } = watcher;
    if (!isMainThread || process.env.TAP_CHILD_ID) return;
    const isPlainFile = TEST_NAME.test(script) && !process.execArgv.includes('--test');
    const isOneFile = !!script && (!!process.env.NODE_TEST_CONTEXT || isPlainFile);
    if (isOneFile && onlyFiles && !onlyFiles.includes(script)) process.exit(0);
    if (isOneFile) watcher.fileStarts(script);
    followEvents(watcher, isOneFile);
  },
};

/** Another reporter would displace the default one, so results are read from the events that reporters get. */
function followEvents(watcher: Watcher, isOneFile: boolean): void {
  const { existsSync } = require('node:fs') as typeof Fs;
  const titles: string[] = [];
  const statuses = new Set<string>();
  let startsFiles = false;
  watcher.onEvent((name, [data], emitter) => {
    // A file without tests is one test to Node, and a file can fail although its tests pass.
    if (
      name === 'exit' &&
      emitter === process &&
      isOneFile &&
      (statuses.size === 0 || (data && !statuses.has('failed')))
    )
      watcher.testEnds({ file: watcher.script, titles: [], status: data ? 'failed' : 'passed' });
    if (typeof name !== 'string' || !name.startsWith('test:') || emitter.constructor.name !== 'TestsStream') return;
    const { name: title, nesting, file = watcher.script, skip, todo, details } = data as TestEvent;
    // Each file's own process reports its tests, and the one that starts them would repeat that.
    startsFiles ||= !isOneFile && name === 'test:enqueue' && /\.[cm]?[jt]sx?$/.test(title) && existsSync(title);
    if (name === 'test:start') titles[nesting] = title;
    if (startsFiles || (name !== 'test:pass' && name !== 'test:fail')) return;
    const status = skip || todo ? 'skipped' : name === 'test:pass' ? 'passed' : 'failed';
    const isGroup = details?.type === 'suite';
    statuses.add(status);
    if (isGroup && (status !== 'failed' || details.error?.failureType === 'subtestsFailed')) return;
    const error = details?.error?.cause ?? details?.error;
    watcher.testEnds({
      file: isOneFile ? watcher.script : file,
      titles: [...titles.slice(0, nesting), title],
      status,
      error,
      isGroup,
    });
  });
}
