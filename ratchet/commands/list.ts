import { judge } from '../../packages/pending/verdict';
import { outcomeOf, type Outcome } from '../outcome';
import { assertFilesFound, readProject } from '../project';
import { workTree } from '../snapshots/work-tree';
import { survey, type SurveyOptions } from '../survey';

export function list(options: SurveyOptions): Outcome {
  return survey(options, (place) => {
    const project = readProject(place, workTree(place.root));
    assertFilesFound(project);
    const { standing, problems } = judge(project);
    const outcome = outcomeOf(project, { standing, problems: problems.filter(({ kind }) => kind === 'unparsable') });
    const isFirstLook = !project.list && project.sites.length > 0;
    return {
      ...outcome,
      notes: isFirstLook ? ['Run `ratchet init` to freeze these in a list that may only shrink.'] : [],
    };
  });
}
