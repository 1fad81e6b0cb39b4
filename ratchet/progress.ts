const QUIET_MS = 1000;
const REDRAW_MS = 100;

let terminal: NodeJS.WriteStream | undefined;

/** Only the CLI turns this on: a program that calls `check` keeps its terminal to itself. */
export function showProgressOn(stream: NodeJS.WriteStream): void {
  terminal = stream.isTTY ? stream : undefined;
}

/** A line that appears once work has taken a while, and is wiped when it ends. */
export function startProgress(total: number): { step(): void; end(): void } {
  let done = 0;
  let nextDraw = Date.now() + QUIET_MS;
  let isShown = false;
  return {
    step() {
      done++;
      if (!terminal || Date.now() < nextDraw) return;
      terminal.write(`\rScanning ${done} of ${total} files`);
      nextDraw = Date.now() + REDRAW_MS;
      isShown = true;
    },
    end() {
      if (isShown) terminal?.write('\r\u001b[K');
    },
  };
}
