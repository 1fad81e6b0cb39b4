import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Detection, DetectorOptions } from '../packages/detector/site';
import { Repository } from '../packages/files/git';
import { VERSION } from '../packages/files/manifest';
import { readSealed, writeSealed } from '../packages/files/sealed';
import { userCacheIn } from '../packages/files/user-cache';

const DETECTOR = join(__dirname, '../packages/detector');
const CLEAN: Detection = { sites: [] };
// Room for the files of other branches.
const SPARE_ENTRIES = 5000;

/** What the detector found, by a file's content, its path and the detector's options. */
export class SiteCache {
  private readonly path: string | undefined;
  private readonly seal = detectorStamp();
  private readonly stored: Map<string, Detection>;
  private readonly used = new Map<string, Detection>();
  private hasNews = false;

  constructor(root: string) {
    const folder = cacheFolder(root);
    this.path = folder && join(folder, `sites-${crc32(root).toString(16)}`);
    const bytes = this.path === undefined ? undefined : readSealed(this.path, this.seal);
    const { clean = [], found = [] } = JSON.parse(bytes?.toString() ?? '{}') as {
      clean?: string[];
      found?: [string, Detection][];
    };
    this.stored = new Map(found);
    for (const key of clean) this.stored.set(key, CLEAN);
  }

  /** Gives the function that makes keys for one set of options. */
  keysFor({ builder, spawners }: DetectorOptions): (blob: string, file: string, mustParse: boolean) => string {
    const options = crc32(JSON.stringify([builder, spawners])).toString(36);
    return (blob, file, mustParse) => `${options}${mustParse ? '!' : ' '}${blob} ${file}`;
  }

  /** Sites are copies, because the verdict tells them apart by identity. */
  get(key: string): Detection | undefined {
    const detection = this.stored.get(key);
    if (!detection) return undefined;
    this.used.set(key, detection);
    return detection.sites?.length ? { sites: detection.sites.map((site) => ({ ...site })) } : detection;
  }

  set(key: string, detection: Detection): void {
    // Whether a file is too deep can depend on the stack that was left.
    if (detection.failure) return;
    this.stored.set(key, detection);
    this.used.set(key, detection);
    this.hasNews = true;
  }

  save(): void {
    if (!this.hasNews || this.path === undefined) return;
    const unused = [...this.stored].filter(([key]) => !this.used.has(key)).slice(0, SPARE_ENTRIES);
    const entries = [...this.used, ...unused];
    const clean = entries.filter(([, { sites }]) => !sites?.length).map(([key]) => key);
    const found = entries.filter(([, { sites }]) => sites?.length);
    writeSealed(this.path, this.seal, Buffer.from(JSON.stringify({ clean, found })));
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

/** Installs from git share a version number, so the detector's own code counts too. */
function detectorStamp(): string {
  const files = fs.readdirSync(DETECTOR, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.js'));
  return `${VERSION} ${files.sort().reduce((sum, name) => crc32(fs.readFileSync(join(DETECTOR, name)), sum), 0)}`;
}
