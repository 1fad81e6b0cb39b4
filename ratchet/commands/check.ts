import { LIST_FILE } from '../../packages/config/config';
import { judge } from '../../packages/pending/verdict';
import { outcomeOf, type Outcome } from '../outcome';
import { assertFilesFound, readProject } from '../project';
import { workTree } from '../snapshots/work-tree';
import { survey, type SurveyOptions } from '../survey';

export function check(options: SurveyOptions): Outcome {
  return survey(options, (place) => {
    const project = readProject(place, workTree(place.root));
    assertFilesFound(project);
    const notes = project.list
      ? []
      : [`There is no ${LIST_FILE}, so every raw spawn is new. Run \`ratchet init\` to start one.`];
    return { ...outcomeOf(project, judge(project)), notes };
  });
}
