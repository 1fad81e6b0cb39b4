import { detect } from '../packages/detector/detect';
import type { DetectorOptions, Site } from '../packages/detector/site';
import { decodeSource } from '../packages/files/text';
import type { Unparsable } from '../packages/pending/standing';
import type { Snapshot } from './snapshots/snapshot';

export interface Scan {
  /** The paths that were there to read. */
  files: string[];
  sites: Site[];
  unparsable: Unparsable[];
}

/** Files in `listed` are parsed even if they name no spawner. */
export function scan(
  snapshot: Snapshot,
  paths: readonly string[],
  options: DetectorOptions,
  listed = new Set<string>(),
): Scan {
  const result: Scan = { files: [], sites: [], unparsable: [] };
  for (const [file, bytes] of snapshot.read(paths.toSorted())) {
    const { sites, failure } = detect(decodeSource(bytes), file, options, listed.has(file));
    result.files.push(file);
    if (failure) result.unparsable.push({ file, ...failure });
    else for (const site of sites) result.sites.push(site);
  }
  return result;
}
