/** A project's files at one moment: the work tree, the index or a commit. Paths are relative to the project root. */
export interface Snapshot {
  paths: readonly string[];
  /** Git's id for a file's content, where that is known without reading it. */
  blobOf(path: string): string | undefined;
  /** What the index holds at a path. A commit's snapshot does not know. */
  indexBlobOf?(path: string): string | undefined;
  /** Whether reading the path gives something other than its blob. */
  isFiltered?(path: string): boolean;
  /** Skips what is absent or is not a regular file. A file over the size limit throws, unless `onTooLarge` takes it. */
  read(paths: readonly string[], onTooLarge?: (path: string) => void): Iterable<[path: string, bytes: Buffer]>;
}

export function readOne(snapshot: Snapshot, path: string): Buffer | undefined {
  return [...snapshot.read([path])][0]?.[1];
}

/** The paths of either snapshot that may differ in the other. */
export function changedPaths(a: Snapshot, b: Snapshot): string[] {
  return [...new Set([...a.paths, ...b.paths])].filter((path) => !isUnchanged(path, a, b));
}

export function isUnchanged(path: string, a: Snapshot, b: Snapshot): boolean {
  const blob = a.blobOf(path);
  return blob !== undefined && blob === b.blobOf(path);
}
