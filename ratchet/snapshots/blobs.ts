import { InputError } from '../../packages/errors';
import type { Repository } from '../../packages/files/git';

// Bounds how much is in memory at once.
const BATCH_SIZE = 1000;

/** Reads many blobs with few processes. Each comes back with the key that it was asked for under. */
export function* readBlobs<Key>(repository: Repository, wanted: [key: Key, blob: string][]): Generator<[Key, Buffer]> {
  for (let first = 0; first < wanted.length; first += BATCH_SIZE) {
    const batch = wanted.slice(first, first + BATCH_SIZE);
    const output = repository.bytes(['cat-file', '--batch', '--buffer'], batch.map(([, blob]) => `${blob}\n`).join(''));
    let offset = 0;
    for (const [key, blob] of batch) {
      const start = output.indexOf('\n', offset) + 1;
      const size = Number(output.toString('latin1', offset, start).split(' ')[2]);
      if (Number.isNaN(size)) {
        throw new InputError(
          `Git has no content for ${String(key)} (${blob}).`,
          'Run `git fetch --refetch`, or clone again.',
        );
      }
      yield [key, output.subarray(start, start + size)];
      offset = start + size + 1;
    }
  }
}
