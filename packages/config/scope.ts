import type { Site } from '../detector/site';
import type { Allowance, Config } from './config';
import { fixtureFoldersOn, isTestPath } from './default-scope';
import { pathTest, type PathTest } from './globs';

const SOURCE = /\.(?:[cm]?[jt]s|[jt]sx)$/;
const NEVER_RUN = /(?:^|\/)node_modules\/|\.d\.[cm]?ts$/;

export function isSourcePath(path: string): boolean {
  return SOURCE.test(path) && !NEVER_RUN.test(path);
}

/** Which paths a config scans, and which sites it allows. */
export class Scope {
  readonly isExcluded: PathTest;
  private readonly includes: { glob: string; matches: PathTest }[];
  private readonly allowances: { allowance: Allowance; matches: PathTest | undefined }[];

  constructor(config: Config) {
    this.includes = config.include?.map((glob) => ({ glob, matches: pathTest([glob]) })) ?? [
      { glob: '', matches: isTestPath },
    ];
    this.isExcluded = pathTest(config.exclude.flatMap(({ files }) => files));
    this.allowances = config.allow.map((allowance) => ({
      allowance,
      matches: allowance.files && pathTest(allowance.files),
    }));
  }

  has(path: string): boolean {
    return this.isIncluded(path) && !this.isExcluded(path);
  }

  /** A glob reaches into a fixture folder only by naming it. */
  isIncluded(path: string): boolean {
    if (!isSourcePath(path)) return false;
    return this.includes.some(({ glob, matches }) => {
      return matches(path) && fixtureFoldersOn(path).every((folder) => glob.split(/[/{},()|]/).includes(folder));
    });
  }

  allowancesFor(site: Pick<Site, 'file' | 'command' | 'fingerprint'>): Allowance[] {
    return this.allowances
      .filter(({ allowance: { command, fingerprint }, matches }) => {
        const isOtherCall =
          (command ?? site.command) !== site.command || (fingerprint ?? site.fingerprint) !== site.fingerprint;
        return !isOtherCall && (matches?.(site.file) ?? true);
      })
      .map(({ allowance }) => allowance);
  }

  allows(site: Pick<Site, 'file' | 'command' | 'fingerprint'>): boolean {
    return this.allowancesFor(site).length > 0;
  }
}
