import type { OnProgress } from '../../packages/project';
import type { Output } from './terminal';

const QUIET_MS = 1000;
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
