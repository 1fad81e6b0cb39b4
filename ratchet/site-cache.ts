import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Config } from '../packages/config/config';
import type { Detection, DetectorOptions } from '../packages/detector/site';
import { readIfPresent } from '../packages/files/disk';
import { Repository } from '../packages/files/git';
import { readSealed, writeSealed } from '../packages/files/sealed';
import { userCacheIn } from '../packages/files/user-cache';

const CLEAN: Detection = { sites: [] };
// Room for the files of other branches.
const SPARE_ENTRIES = 5000;

interface Contents {
  clean?: string[];
  found?: [string, Detection][];
  config?: [content: string, parsed: Config];
}

/** What the detector found, by a file's content, its path and the detector's options. */
export class SiteCache {
  private readonly path: string | undefined;
  private readonly seal = readIfPresent(join(__dirname, '../build-id'))?.toString() ?? '';
  private readonly stored: Map<string, Detection>;
  private readonly used = new Map<string, Detection>();
  private lastConfig: Contents['config'];
  private hasNews = false;

  constructor(root: string) {
    // A bare `tsc` run leaves no build id, and then nothing tells one detector from another.
    const folder = this.seal ? cacheFolder(root) : undefined;
    this.path = folder && join(folder, `sites-${crc32(root).toString(16)}`);
    const bytes = this.path === undefined ? undefined : readSealed(this.path, this.seal);
    const { clean = [], found = [], config } = JSON.parse(bytes?.toString() ?? '{}') as Contents;
    this.lastConfig = config;
    this.stored = new Map(found);
    for (const key of clean) this.stored.set(key, CLEAN);
  }

  /** Loading the config's schema would be a tenth of a warm run. */
  config(bytes: Buffer | undefined, parse: () => Config): Config {
    if (!bytes) return parse();
    const content = bytes.toString('latin1');
    if (this.lastConfig?.[0] !== content) {
      this.lastConfig = [content, parse()];
      this.hasNews = true;
    }
    return this.lastConfig[1];
  }

  /** Gives the function that makes keys for one set of options. */
  keysFor({ builder, spawners }: DetectorOptions): (blob: string, file: string) => string {
    const options = crc32(JSON.stringify([builder, spawners])).toString(36);
    return (blob, file) => `${options} ${blob} ${file}`;
  }

  /** Sites are copies, because the verdict tells them apart by identity. */
  get(key: string, mustParse: boolean): Detection | undefined {
    const detection = this.stored.get(key);
    // A file with no sites may never have been parsed.
    if (!detection || (mustParse && !detection.sites?.length)) return undefined;
    this.used.set(key, detection);
    return detection.sites?.length ? { sites: detection.sites.map((site) => ({ ...site })) } : detection;
  }

  set(key: string, detection: Detection): void {
    // Whether a file is too deep can depend on the stack that was left.
    if (detection.failure) return;
    this.hasNews ||= !this.stored.has(key);
    this.stored.set(key, detection);
    this.used.set(key, detection);
  }

  save(): void {
    if (!this.hasNews || this.path === undefined) return;
    const unused = [...this.stored].filter(([key]) => !this.used.has(key)).slice(0, SPARE_ENTRIES);
    const entries = [...this.used, ...unused];
    const clean = entries.filter(([, { sites }]) => !sites?.length).map(([key]) => key);
    const found = entries.filter(([, { sites }]) => sites?.length);
    writeSealed(this.path, this.seal, Buffer.from(JSON.stringify({ clean, found, config: this.lastConfig })));
    this.hasNews = false;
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
