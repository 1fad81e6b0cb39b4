import { InputError } from '../packages/errors';
import { Repository } from '../packages/files/git';
import type { Base } from '../packages/pending/base';
import { findBase, type BaseChoice } from './base/find-base';
import { readBase } from './base/read-base';
import { assertFilesFound, readProject, type Project, type ProjectPlace } from './project';
import { index } from './snapshots/git';
import type { Snapshot } from './snapshots/snapshot';
import { workTree } from './snapshots/work-tree';

export interface CompareOptions {
  /** A ref to take the merge base with, or false for no comparison. */
  base?: string | false;
  staged?: boolean;
  cache?: boolean;
}

export interface Compared {
  project: Project;
  choice: BaseChoice;
  /** Absent when there is no base commit, or it has no list. */
  base: Base | undefined;
}

/** Reads a project and the base that it is held to. */
export function readWithBase(place: ProjectPlace, { base: ref, staged, cache }: CompareOptions): Compared {
  const repository = Repository.around(place.root);
  const snapshotAt = (folder: string): Snapshot => {
    if (!staged) return workTree(folder);
    const around = Repository.around(folder);
    if (around) return index(around);
    throw new InputError(`--staged reads git's index, and ${place.root} is not in a git repository.`, 'Drop the flag.');
  };
  const project = readProject(place, snapshotAt(place.root), { cache });
  assertFilesFound(project);
  const choice = findBase(repository, ref, process.env);
  const { commit } = choice;
  const base =
    repository && commit
      ? readBase({ project, repository, commit, wholeRepository: () => snapshotAt(repository.top) })
      : undefined;
  project.cache?.save();
  return { project, choice, base };
}
