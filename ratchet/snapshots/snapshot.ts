/** A project's files at one moment: the work tree, the index or a commit. Paths are relative to the project root. */
export interface Snapshot {
  paths: readonly string[];
  /** Skips what is absent or is not a regular file. */
  read(paths: readonly string[]): Iterable<[path: string, bytes: Buffer]>;
}

export function readOne(snapshot: Snapshot, path: string): Buffer | undefined {
  return [...snapshot.read([path])][0]?.[1];
}
