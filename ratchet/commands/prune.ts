import { join } from 'node:path';
import { LIST_FILE } from '../../packages/config/config';
import { relativePath } from '../../packages/files/disk';
import { changeEntries, dropBareIds } from '../../packages/pending/edit-list';
import { entryFor, type Entry, type ListedEntry } from '../../packages/pending/entry';
import { standingOf } from '../../packages/pending/standing';
import { editableList, writeList } from '../list-file';
import { readProject, type ProjectPlace } from '../project';
import { count } from '../reporters/words';
import { workTree } from '../snapshots/work-tree';

/** Returns a line that says what was done. */
export function prune(place: ProjectPlace, { compact = false } = {}): string {
  const project = readProject(place, workTree(place.root));
  const list = editableList(project);
  const { stale, moved, unlisted } = standingOf(project);
  const changes = new Map<ListedEntry, Entry | undefined>(stale.map((entry) => [entry, undefined]));
  for (const [site, entry] of moved) changes.set(entry, entryFor(site));
  const lines = changeEntries(list, changes);
  const kept = compact ? dropBareIds(lines) : lines;
  writeList(place.root, kept);

  const done = [
    stale.length > 0 && `dropped ${count(stale.length, 'entry', 'entries')}`,
    moved.size > 0 && `re-pointed ${count(moved.size, 'entry', 'entries')}`,
    kept.length < lines.length && `removed ${count(lines.length - kept.length, 'bare id')}`,
  ].filter(Boolean);
  const name = relativePath(place.cwd, join(place.root, LIST_FILE));
  const rest =
    unlisted.length > 0 ? ` Not added: ${count(unlisted.length, 'new raw spawn')}; see \`ratchet check\`.` : '';
  return `${name}: ${done.join(', ') || 'nothing to prune'}. ${list.entries.length - stale.length} pending.${rest}`;
}
