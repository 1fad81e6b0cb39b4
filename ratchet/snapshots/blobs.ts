import { InputError } from '../../packages/errors';
import { assertReadable } from '../../packages/files/disk';
import type { Repository } from '../../packages/files/git';

/** Reads many blobs with few processes, one batch in memory at a time. Each comes back with the key that it was asked for under. */
export function* readBlobs<Key>(
  repository: Repository,
  wanted: [key: Key, blob: string][],
  batchSize = 1000,
): Generator<[Key, Buffer]> {
  for (let first = 0; first < wanted.length; first += batchSize) {
    const batch = wanted.slice(first, first + batchSize);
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
      assertReadable(String(key), size);
      yield [key, output.subarray(start, start + size)];
      offset = start + size + 1;
    }
  }
}
