import type * as Crypto from 'node:crypto';
import { detect } from '../packages/detector/detect';
import { pastLimit, type Detection, type DetectorOptions, type Site } from '../packages/detector/site';
import { LIMITS, megabytes } from '../packages/errors/limits';
import { decodeSource } from '../packages/files/text';
import type { Unparsable } from '../packages/pending/standing';
import { startProgress } from './progress';
import type { SiteCache } from './site-cache';
import type { Snapshot } from './snapshots/snapshot';

const TOO_LARGE = pastLimit(`It is over ${megabytes(LIMITS.fileBytes)}, the limit for any file.`);

export interface Scan {
  /** The paths that were there to read. */
  files: string[];
  sites: Site[];
  unparsable: Unparsable[];
}

export interface ScanOptions {
  detector: DetectorOptions;
  cache: SiteCache | undefined;
  /** Files to parse even if they name no spawner. */
  listed?: ReadonlySet<string>;
}

/** A file whose content git vouches for, and the cache knows, is not even read. */
export function scan(snapshot: Snapshot, paths: readonly string[], { detector, cache, listed }: ScanOptions): Scan {
  const keyOf = cache?.keysFor(detector);
  const detections = new Map<string, Detection>();
  const sorted = paths.toSorted();
  const unknown = sorted.filter((file) => {
    const blob = keyOf && !snapshot.isFiltered?.(file) && snapshot.blobOf(file);
    const known = blob && cache?.get(keyOf(blob, file), listed?.has(file) ?? false);
    if (known) detections.set(file, known);
    return !known;
  });

  const progress = startProgress(unknown.length);
  try {
    for (const [file, bytes] of snapshot.read(unknown, (path) => detections.set(path, TOO_LARGE))) {
      const mustParse = listed?.has(file) ?? false;
      // Stored under the id of the very bytes that were read, which a filter or an editor can make differ from git's.
      const key = keyOf?.(blobId(bytes, snapshot.blobOf(file)), file);
      const known = key && cache?.get(key, mustParse);
      const detection = known || detect(decodeSource(bytes), file, detector, mustParse);
      if (key && !known) cache?.set(key, detection);
      detections.set(file, detection);
      progress.step();
    }
  } finally {
    progress.end();
  }

  const files = sorted.filter((file) => detections.has(file));
  const result: Scan = { files, sites: [], unparsable: [] };
  for (const file of files) {
    const { sites = [], failure } = detections.get(file) ?? {};
    if (failure) result.unparsable.push({ file, ...failure });
    for (const site of sites) result.sites.push(site);
  }
  return result;
}

function blobId(bytes: Buffer, like: string | undefined): string {
  const { createHash } = require('node:crypto') as typeof Crypto;
  return createHash(like?.length === 64 ? 'sha256' : 'sha1')
    .update(`blob ${bytes.length}\0`)
    .update(bytes)
    .digest('hex');
}
