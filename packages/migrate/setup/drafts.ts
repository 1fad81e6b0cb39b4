import { join } from 'node:path';
import { changeTo, versionOnDisk, type FileChange } from '../change';
import { obstacleToWriting } from '../plan';

/** A project's files, with the edits that are planned so far. */
export class Drafts {
  private readonly byFile = new Map<string, FileChange>();

  constructor(readonly root: string) {}

  get changes(): FileChange[] {
    return [...this.byFile.values()];
  }

  textOf(file: string): string {
    return (this.byFile.get(file)?.after ?? versionOnDisk(join(this.root, file)))?.text ?? '';
  }

  /** False if the file cannot be written. */
  set(file: string, text: string): boolean {
    if (text === this.textOf(file)) return true;
    const change = changeTo(this.root, file, versionOnDisk(join(this.root, file)), text);
    if (obstacleToWriting(change)) return false;
    this.byFile.set(file, change);
    return true;
  }
}
