import { fstatSync, writeFileSync } from 'node:fs';
import { cannot } from '../../packages/io';
import { paintFor, printableLines, type Paint } from './printable';

/** A standard stream, or anything else that takes text. */
export type Output = Pick<NodeJS.WriteStream, 'write'> & Partial<Pick<NodeJS.WriteStream, 'isTTY' | 'hasColors'>>;

/** All that a command prints goes through this. */
export class Terminal {
  /** For standard output. */
  readonly paint: Paint;

  constructor(
    readonly stdout: Output & { fd?: number },
    readonly stderr: Output,
  ) {
    this.paint = paintFor(stdout);
  }

  /** Writes text as it is, to standard output. */
  print(text: string): void {
    const { fd } = this.stdout;
    // When standard output is a file, Node's stream does not notice that a full disk cut the write short.
    if (fd === undefined || !fstatSync(fd).isFile()) return void this.stdout.write(text);
    try {
      writeFileSync(fd, text);
    } catch (error) {
      throw cannot('write', 'standard output', error);
    }
  }

  readonly say = (message: string): void => this.print(`${printableLines(message)}\n`);

  /** For progress and the like, which go to standard error. */
  readonly note = (message: string): void => void this.stderr.write(`${printableLines(message)}\n`);

  readonly warn = (message: string): void => this.labelled('yellow', 'ratchet: warning:', message);

  readonly error = (message: string): void => this.labelled('red', 'ratchet:', message);

  private labelled(colour: 'yellow' | 'red', label: string, message: string): void {
    this.stderr.write(`${paintFor(this.stderr)(colour, label)} ${printableLines(message)}\n`);
  }
}
