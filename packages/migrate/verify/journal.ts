// Edits that are not verified yet. They are noted before they are made, so that they can be taken back after a crash.
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import { applyPatch, structuredPatch } from 'diff';
import { bytesLike, InputError, prepareWrite, readIfPresent, textOf, writeWhole, type Draft } from '../../io';
import type { FileChange } from '../change';

/** The texts keep a byte order mark, so that they give the same bytes again. */
interface Entry {
  path: string;
  before: string | undefined;
  after: string;
}

export class Journal {
  readonly path: string;
  private entries: (Entry & { original?: Draft })[] = [];

  constructor(
    root: string,
    private readonly draftFolder: string,
  ) {
    this.path = join(dirname(draftFolder), `unverified-${crc32(root).toString(16)}.json`);
  }

  /** Gives false, and changes nothing, if one of the files is no longer as its change expects. */
  apply(changes: FileChange[]): boolean {
    if (changes.some(isOutdated)) return false;
    const entries = changes.map(({ path, before, after }) => ({
      path,
      before: before?.bytes.toString(),
      after: after.bytes.toString(),
    }));
    writeWhole(this.path, JSON.stringify(entries), this.draftFolder);
    for (const [at, entry] of entries.entries()) {
      // The old version is on the disk before the edit, so that taking it back cannot fail for want of room.
      const original =
        entry.before === undefined
          ? undefined
          : prepareWrite(entry.path, entry.before, this.draftFolder, `original-${at}`);
      this.entries.push({ ...entry, original });
      writeWhole(entry.path, entry.after, this.draftFolder);
    }
    return true;
  }

  keep(): void {
    for (const { original } of this.entries.splice(0)) original?.discard();
    rmSync(this.path, { force: true });
  }

  /** Gives the files in which an edit could not be taken back. */
  undo(): string[] {
    const stuck = this.entries.filter((entry) => !restore(entry, entry.original)).map(({ path }) => path);
    this.keep();
    return stuck;
  }
}

export function isOutdated({ path, before }: FileChange): boolean {
  const now = readIfPresent(path);
  return before ? !now?.equals(before.bytes) : now !== undefined;
}

/** Takes back what a killed `fix` left. Undefined if there is no journal. */
export function undoJournal(path: string): { undone: string[]; stuck: string[] } | undefined {
  const bytes = readIfPresent(path);
  if (!bytes) return undefined;
  const entries = JSON.parse(textOf(bytes)) as Entry[];
  const stuck = entries.filter((entry) => !restore(entry)).map((entry) => entry.path);
  rmSync(path, { force: true });
  return { undone: entries.map((entry) => entry.path).filter((each) => !stuck.includes(each)), stuck };
}

/** Byte for byte. If someone saved the file meanwhile, only our own lines are taken back. */
function restore({ path, before, after }: Entry, original?: Draft): boolean {
  try {
    const now = readIfPresent(path);
    if (!now || now.toString() === before) return true;
    if (now.toString() === after) {
      if (original) original.commit();
      else if (before === undefined) rmSync(path);
      else writeWhole(path, before);
      return true;
    }
    const [edited, old] = [after, before ?? ''].map((text) => textOf(Buffer.from(text)));
    const undone = applyPatch(
      textOf(now),
      structuredPatch(path, path, edited ?? '', old ?? '', '', '', { context: 0 }),
    );
    if (undone !== false) writeWhole(path, bytesLike(now, undone));
    return undone !== false;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}
