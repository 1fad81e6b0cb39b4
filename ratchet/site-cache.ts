import { crc32 } from 'node:zlib';
import type { Config } from '../packages/config/config';
import type { Detection, DetectorOptions } from '../packages/detector/site';
import { CacheFile } from '../packages/files/cache-file';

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
  private readonly file: CacheFile<Contents>;
  private readonly stored: Map<string, Detection>;
  private readonly used = new Map<string, Detection>();
  private lastConfig: Contents['config'];
  private hasNews = false;

  constructor(root: string) {
    this.file = new CacheFile(root, 'sites');
    const { clean = [], found = [], config } = this.file.read() ?? {};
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
    if (!this.hasNews) return;
    const unused = [...this.stored].filter(([key]) => !this.used.has(key)).slice(0, SPARE_ENTRIES);
    const entries = [...this.used, ...unused];
    const clean = entries.filter(([, { sites }]) => !sites?.length).map(([key]) => key);
    const found = entries.filter(([, { sites }]) => sites?.length);
    this.file.write({ clean, found, config: this.lastConfig });
    this.hasNews = false;
  }
}
