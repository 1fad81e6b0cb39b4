import { CONFIG_FILE, type Allowance, type Config } from '../config/config';
import { isGlob, normalisePattern, pathTest } from '../config/globs';
import type { Base } from './base';
import type { Problem, Severity } from './problems';

const REVIEW = 'Make sure that a reviewer agrees.';

/** The ways in which a config holds less than the base's did. */
export function looseningsOf(config: Config, base: Base, severity: Severity): Problem[] {
  const before = base.config;
  const at = (line: number | undefined, cause: string): Problem => {
    return {
      kind: 'loosened',
      severity,
      file: CONFIG_FILE,
      line: line ?? 1,
      column: 1,
      cause,
      remedy: REVIEW,
      related: [],
    };
  };
  const excluded = before.exclude.flatMap(({ files }) => files);
  const spawnersOf = ({ spawners }: Config): string[] =>
    spawners.flatMap(({ module, exports }) => exports.map((name) => `${module}.${name}`));
  const dropped = base.droppedPaths[0] ?? uncoveredInclude(config, before);
  return [
    ...config.allow
      .filter((entry) => !isAllowedBy(before.allow, entry))
      .map(({ line, reason }) => at(line, `A new or wider "allow" entry: ${reason}`)),
    ...config.exclude
      .filter(({ files }) => !files.every((pattern) => covers(excluded, pattern)))
      .map(({ line, files, reason }) => at(line, `A new or wider "exclude" entry, for ${files.join(', ')}: ${reason}`)),
    ...config.preserve
      .filter((name) => !before.preserve.includes(name))
      .map((name) => at(config.lines.environment, `Children now inherit ${name}.`)),
    ...spawnersOf(before)
      .filter((name) => !spawnersOf(config).includes(name))
      .map((name) => at(config.lines.spawners, `${name} is no longer a spawner.`)),
    ...(dropped === undefined
      ? []
      : [at(config.lines.include, `"include" is narrower: it no longer takes in ${dropped}.`)]),
  ];
}

function isAllowedBy(allowances: Allowance[], { files, command, fingerprint }: Allowance): boolean {
  const asWide = allowances.filter(
    (old) => (old.command ?? command) === command && (old.fingerprint ?? fingerprint) === fingerprint,
  );
  if (asWide.some((old) => !old.files)) return true;
  return (
    files?.every((pattern) =>
      covers(
        asWide.flatMap((old) => old.files ?? []),
        pattern,
      ),
    ) ?? false
  );
}

/** Whether everything that `pattern` matches is sure to be matched by `patterns`. */
function covers(patterns: string[], pattern: string): boolean {
  const narrow = normalisePattern(pattern);
  if (!isGlob(narrow)) return pathTest(patterns)(narrow);
  return patterns.map(normalisePattern).some((wide) => {
    const folder = wide.replace(/(?:^|\/)\*\*(?:\/\*)?$/, '');
    return wide === narrow || (!isGlob(folder) && (folder === '' || narrow.startsWith(`${folder}/`)));
  });
}

/** A glob that matches no file today still guards the files of tomorrow. */
function uncoveredInclude({ include }: Config, before: Config): string | undefined {
  if (!include) return undefined;
  const matches = pathTest(include);
  const sampleOf = (glob: string): string =>
    normalisePattern(glob)
      .replace(/\{([^,}]*)[^}]*\}/g, '$1')
      .replace(/\*\*$/, 'a/a.ts')
      .replace(/\.\*$/, '.ts')
      .replace(/\*+/g, 'a');
  return before.include?.find((glob) => !covers(include, glob) && !matches(sampleOf(glob)));
}
