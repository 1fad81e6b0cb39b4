import { decode } from '../../packages/files/text';
import { parseEntry, type Entry } from '../../packages/pending/entry';
import { hasHeader } from '../../packages/pending/list';

const NEWLINE = 0x0a;
const CHUNK = 256;

/** Counts the entries of one revision after another. Revisions share nearly all their lines, so it reads only the rest. */
export class Tally {
  private previous: Buffer = Buffer.alloc(0);
  private readonly perFile = new Map<string, number>();
  private pending = 0;
  private excusable = 0;
  private unreadable = 0;

  constructor(private readonly isExcusable: (entry: Entry) => boolean) {}

  /** Undefined for a revision that does not parse. */
  advanceTo(bytes: Buffer): { pending: number; files: number; excusable: number } | undefined {
    const before = this.previous;
    const after = bytes[0] === '#'.charCodeAt(0) && bytes[1] !== 0 ? bytes : Buffer.from(decode(bytes).text);
    const shortest = Math.min(before.length, after.length);
    let head = 0;
    while (head + CHUNK <= shortest && before.compare(after, head, head + CHUNK, head, head + CHUNK) === 0)
      head += CHUNK;
    head = head === 0 ? 0 : after.lastIndexOf(NEWLINE, head - 1) + 1;
    let tail = 0;
    const chunkOf = (list: Buffer): Buffer => list.subarray(list.length - tail - CHUNK, list.length - tail);
    while (head + tail + CHUNK <= shortest && chunkOf(before).equals(chunkOf(after))) tail += CHUNK;
    const lineEnd = after.indexOf(NEWLINE, after.length - tail);
    tail = lineEnd < 0 ? 0 : after.length - lineEnd;

    this.count(before.toString('utf8', head, before.length - tail), -1);
    this.count(after.toString('utf8', head, after.length - tail), 1);
    this.previous = after;
    const isSound = this.unreadable === 0 && hasHeader(after.toString('utf8', 0, 2000));
    return isSound ? { pending: this.pending, files: this.perFile.size, excusable: this.excusable } : undefined;
  }

  private count(lines: string, sign: 1 | -1): void {
    for (const line of lines.match(/^[ \t]*[^#\s].*/gm) ?? []) {
      const entry = parseEntry(line.trim());
      if (!entry) {
        this.unreadable += sign;
        continue;
      }
      this.pending += sign;
      if (this.isExcusable(entry)) this.excusable += sign;
      const inFile = (this.perFile.get(entry.file) ?? 0) + sign;
      if (inFile === 0) this.perFile.delete(entry.file);
      else this.perFile.set(entry.file, inFile);
    }
  }
}
