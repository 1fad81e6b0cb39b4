import { count, InputError } from '../../packages/io';
import { accountFor, addEntries, entryFor, matchList } from '../../packages/pending';
import { editableList, listName, readWithBase, writeList, type ProjectPlace } from '../../packages/project';

/** Returns a line that says what was done. */
export function adopt(place: ProjectPlace, options: { base?: string; env: NodeJS.ProcessEnv }): string {
  const { project, choice, base } = readWithBase(place, options);
  const list = editableList(project, place);
  if (!choice.commit)
    throw new InputError(`There is no base to adopt from: ${choice.why}.`, 'Name one with --base REF.');
  const listMatch = matchList(project);
  const refused = new Set(base ? accountFor(listMatch, base).unaccounted : []);
  const adopted = listMatch.unlisted.filter((site) => !refused.has(site));
  writeList(project, addEntries(list, adopted.map(entryFor)), place.draftFolder);

  const left = listMatch.unlisted.length - adopted.length;
  const rest =
    left > 0 ? ` Not added: ${count(left, 'raw spawn')} that the base does not have; see \`ratchet check\`.` : '';
  return `${listName(place)}: adopted ${count(adopted.length, 'raw spawn')} from ${choice.commit.slice(0, 12)}, ${choice.why}.${rest}`;
}
