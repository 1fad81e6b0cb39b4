import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { readIfPresent } from './disk';
import { Repository } from './git';
import { readSealed, writeSealed } from './sealed';
import { userCacheIn } from './user-cache';

/** What one build of this package remembers about one project. */
export class CacheFile<Contents> {
  private readonly path: string | undefined;
  private readonly buildId = readIfPresent(join(__dirname, '../../build-id'))?.toString() ?? '';

  constructor(root: string, name: string) {
    // A bare `tsc` run leaves no build id, and then nothing tells one detector from another.
    const folder = this.buildId ? cacheFolder(root) : undefined;
    this.path = folder && join(folder, `${name}-${crc32(root).toString(16)}`);
  }

  read(): Contents | undefined {
    const bytes = this.path === undefined ? undefined : readSealed(this.path, this.buildId);
    return bytes && (JSON.parse(bytes.toString()) as Contents);
  }

  write(contents: Contents): void {
    if (this.path !== undefined) writeSealed(this.path, this.buildId, Buffer.from(JSON.stringify(contents)));
  }
}

/** Inside git's own folder, where nothing can commit it. */
function cacheFolder(root: string): string | undefined {
  try {
    const gitFolder = Repository.around(root)?.gitFolder;
    if (gitFolder) return join(gitFolder, 'spawn-ratchet');
    const { folder, isPrivate } = userCacheIn(tmpdir(), fs);
    return isPrivate ? folder : undefined;
  } catch {
    return undefined;
  }
}
