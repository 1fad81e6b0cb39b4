import { count } from '../../packages/io';
import type { OnProgress } from '../../packages/project';
import type { TrialProgress } from '../../packages/trials';
import { printable } from './printable';
import type { Output } from './terminal';

const QUIET_MS = 1000;
const SIGN_OF_LIFE_SECONDS = 30;
/** A line that wraps cannot be redrawn. */
const WIDEST_REDRAWN = 79;
const REDRAW_MS = 100;

/** A line on a terminal that appears once a scan has taken a while, and is wiped when it ends. */
export function progressOn(stream: Output): OnProgress | undefined {
  let nextDraw = Date.now() + QUIET_MS;
  let isShown = false;
  const draw: OnProgress = (done, total) => {
    if (done === total) {
      if (isShown) stream.write('\r\u001b[K');
      isShown = false;
    } else if (Date.now() >= nextDraw) {
      stream.write(`\rScanning ${done + 1} of ${total} files`);
      nextDraw = Date.now() + REDRAW_MS;
      isShown = true;
    }
  };
  return stream.isTTY ? draw : undefined;
}

/** One line for each run, which a terminal redraws as tests end. A log gets a sign of life now and then. */
export function trialProgressOn(stream: Output): (progress: TrialProgress) => void {
  let lastSign = 0;
  return ({ run, label, tests, seconds, hasEnded }) => {
    const line = printable(`Run ${run}, ${label}: ${count(tests, 'test')}${hasEnded ? '' : ' so far'}, ${seconds} s`);
    if (stream.isTTY) stream.write(`\r\u001b[K${hasEnded ? `${line}\n` : line.slice(0, WIDEST_REDRAWN)}`);
    else if (hasEnded || seconds >= lastSign + SIGN_OF_LIFE_SECONDS) stream.write(`${line}\n`);
    else return;
    lastSign = hasEnded ? 0 : seconds;
  };
}
