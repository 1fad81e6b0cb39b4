import type { Config } from '../config/config';
import type { Scope } from '../config/scope';
import type { Site } from '../detector/site';
import type { ListedEntry } from './entry';
import type { Identity } from './match';
import { standingOf, type Standing } from './standing';

/** A file that could not be read at the base. */
export interface Flaw {
  file: string;
  message: string;
}

/** The commit that a change is held to, with what its config says about today's files. */
export interface Base {
  config: Config;
  scope: Scope;
  entries: ListedEntry[];
  /** The sites in its scope. */
  sites: Site[];
  flaws: Flaw[];
  /** Calls of today that only its config sees. */
  escaped: Site[];
  /** Files of today that its `include` took in and today's does not. */
  droppedPaths: string[];
  /** Calls that the change added outside the scope. */
  arrived: Site[];
  /** Calls that the change removed from outside the scope. */
  departed: Site[];
}

const standings = new WeakMap<Base, Standing>();

export function standingAt(base: Base): Standing {
  const standing = standings.get(base) ?? standingOf({ ...base, unparsable: base.flaws });
  standings.set(base, standing);
  return standing;
}

/** Where a file did not parse, its entries stand in for its sites. */
export function trustedEntries({ entries, flaws }: Base): Identity[] {
  const unreadable = new Set(flaws.map(({ file }) => file));
  return entries.filter(({ file }) => unreadable.has(file));
}
