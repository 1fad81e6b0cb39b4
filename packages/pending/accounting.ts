import { LIST_FILE } from '../config/config';
import type { Site } from '../detector/site';
import { standingAt, trustedEntries, type Base } from './base';
import { ANY_FILE, match, SAME_FILE, type Identity } from './match';
import type { Standing } from './standing';

export interface Accounts {
  /** Sites that the base does not account for, listed or not. */
  unaccounted: Site[];
  /** Sites that it accounts for, but did not list. */
  adopted: Site[];
  /** Its pending or unlisted calls that are nowhere in scope now. */
  vanished: Identity[];
}

/**
 * Each site uses up one identical site in the base's source, same file first. Counting against source, not the list,
 * makes renames and a sharper detector free, and stops a stale entry from being spent again.
 */
export function account({ listed, moved, unlisted, allowed }: Standing, base: Base): Accounts {
  const before = standingAt(base);
  const wasListed = new Set<Identity>([...before.listed.keys(), ...before.moved.keys(), ...trustedEntries(base)]);
  const supply = [...wasListed, ...before.unlisted, ...before.allowed];
  const inPlace = match([...listed.keys(), ...moved.keys(), ...unlisted, ...allowed], supply, SAME_FILE);

  // What the base's config never held to the list needs no counterpart, so it takes one last.
  const isFree = (site: Site): boolean => !base.scope.has(site.file) || base.scope.allows(site);
  const needy = inPlace.left.filter((site) => !allowed.has(site) && !isFree(site));
  const [needyListed, needyUnlisted] = partition(needy, (site) => listed.has(site) || moved.has(site));
  const elsewhere = match(needyListed, inPlace.right, ANY_FILE);
  const rest = match(
    [...needyUnlisted, ...inPlace.left.filter((site) => allowed.has(site) || isFree(site))],
    elsewhere.right,
    ANY_FILE,
  );
  const isNeedy = new Set(needy);
  const unaccounted = match(
    [...elsewhere.left, ...rest.left.filter((site) => isNeedy.has(site))],
    base.departed,
    ANY_FILE,
  ).left;

  const partners = new Map([...inPlace.pairs, ...elsewhere.pairs, ...rest.pairs]);
  const isListLost = base.flaws.some(({ file }) => file === LIST_FILE);
  const wasPending = (partner: Identity | undefined): boolean =>
    partner !== undefined && (isListLost || wasListed.has(partner));
  const refused = new Set(unaccounted);
  const wasAllowed = new Set<Identity>(before.allowed);
  return {
    unaccounted,
    adopted: [...listed.keys(), ...moved.keys()].filter(
      (site) => !refused.has(site) && !wasPending(partners.get(site)),
    ),
    vanished: rest.right.filter((site) => !wasAllowed.has(site)),
  };
}

function partition<Item>(items: Item[], test: (item: Item) => boolean): [Item[], Item[]] {
  return [items.filter(test), items.filter((item) => !test(item))];
}
