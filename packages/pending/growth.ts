import { CONFIG_FILE, LIST_FILE } from '../config/config';
import type { Site } from '../detector/site';
import type { Accounts } from './accounting';
import type { Base, Flaw } from './base';
import { ANY_FILE, match, SAME_FILE } from './match';
import { atSite, describeSite, exclusionFor, type Problem, type Severity } from './problems';
import type { Standing, State } from './standing';

const NAMED_FILES = 3;

export function grownProblems({ listed, moved }: Standing, { unaccounted }: Accounts): Problem[] {
  return unaccounted
    .filter((site) => listed.has(site) || moved.has(site))
    .map((site) => ({
      kind: 'grown',
      severity: 'error',
      ...atSite(site),
      cause: `The list may only shrink, and the base does not have this call: ${describeSite(site)}.`,
      remedy: `If it must stay, add this to "allow" in ${CONFIG_FILE}, with your own reason: ${allowanceFor(site)}`,
      related: [LIST_FILE],
    }));
}

/** Calls that left the scope, with no reason given, instead of being migrated. */
export function hiddenProblems({ scope }: State, base: Base, { vanished }: Accounts): Problem[] {
  const escaped = base.escaped.filter((site) => !base.scope.allows(site));
  const stillMissing = match(vanished, escaped, SAME_FILE).left;
  // `spawn(command, args)` is written everywhere, so a call with no literal command must bring its function's name along.
  const reappeared = [...match(match(base.arrived, escaped, SAME_FILE).left, stillMissing, ANY_FILE).pairs].filter(
    ([site, origin]) => site.command !== null || site.scope === origin.scope,
  );
  const problem = (site: Site, cause: string, origin: string): Problem => {
    const isOutsideProject = site.file.startsWith('../');
    const exception = isOutsideProject
      ? `add to "allow": { "fingerprint": "${site.fingerprint}", "reason": "…" }`
      : `add to "exclude": ${exclusionFor(site.file, '…')}`;
    const remedy = `Migrate it, or bring it back in scope. If it is no test code, say why in ${CONFIG_FILE}; ${exception}`;
    return { kind: 'hidden', severity: 'error', ...atSite(site), cause, remedy, related: [origin, LIST_FILE] };
  };
  return [
    ...escaped.map((site) =>
      problem(site, `The config no longer sees ${describeSite(site)}, and the base's did.`, CONFIG_FILE),
    ),
    ...reappeared.map(([site, { file }]) =>
      problem(site, `${describeSite(site)} moved out of scope, from ${file}.`, file),
    ),
  ].filter(({ site }) => site && !scope.isExcluded(site.file) && !scope.allows(site));
}

export function adoptedProblems({ listed, moved }: Standing, { adopted }: Accounts, severity: Severity): Problem[] {
  const [first] = adopted;
  if (!first) return [];
  const files = [...new Set(adopted.map(({ file }) => file))];
  const where =
    files.slice(0, NAMED_FILES).join(', ') +
    (files.length > NAMED_FILES ? ` and ${files.length - NAMED_FILES} more` : '');
  const cause = `The list adopts ${adopted.length} raw ${adopted.length === 1 ? 'spawn' : 'spawns'} that the base did not list, in ${where}.`;
  const line = (listed.get(first) ?? moved.get(first))?.line ?? 1;
  const remedy = 'That is right after a wider scope or an upgrade. Make sure that a reviewer agrees.';
  return [{ kind: 'loosened', severity, file: LIST_FILE, line, column: 1, cause, remedy, related: files }];
}

/** With no list on the default branch, the next change could list anything as a first adoption. */
export function deletedListProblem(): Problem {
  const cause = 'The list was deleted, and the base has one.';
  const remedy = 'Restore it from git. It stays even when it has no entries.';
  return { kind: 'loosened', severity: 'error', file: LIST_FILE, line: 1, column: 1, cause, remedy, related: [] };
}

export function flawProblem({ file, message }: Flaw): Problem {
  const cause = `This file could not be read at the base, so less was compared: ${message}`;
  return {
    kind: 'unparsable',
    severity: 'warning',
    file,
    line: 1,
    column: 1,
    cause,
    remedy: 'This ends once the repair is merged.',
    related: [],
  };
}

function allowanceFor({ file, fingerprint }: Site): string {
  return `{ "files": ${JSON.stringify(file)}, "fingerprint": "${fingerprint}", "reason": "restored by a revert" }`;
}
