// The commands that show, create and edit the list.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { list } from '../../packages/check';
import { CONFIG_FILE } from '../../packages/config';
import { isInnerProject, projectRoots, withEditLock, type ProjectPlace } from '../../packages/project';
import { showResult } from '../reporters/check/show-result';
import type { CommandContext, Handler } from '../terminal/command';
import type { OutputOptions } from '../terminal/save-report';
import { adopt } from './adopt';
import { formatConfig, init, rootToInit } from './init';
import { prune } from './prune';

export const listCommand: Handler<OutputOptions> = (context, files, options) =>
  showResult(context, 'list', list({ ...context, files }), options);

export const initCommand: Handler<object> = async (context) => {
  const root = rootToInit(context.cwd);
  await withEditLock(root, async (draftFolder) => {
    const hasConfig = existsSync(join(root, CONFIG_FILE));
    context.terminal.say(init(context, draftFolder));
    if (!hasConfig) await formatConfig(root, draftFolder);
  });
  return 0;
};

export const pruneCommand: Handler<{ compact?: boolean }> = (context, _args, options) =>
  editEachList(context, (place) => prune(place, options));

export const adoptCommand: Handler<{ base?: string }> = (context, _args, options) =>
  editEachList(context, (place) => adopt(place, { ...options, env: context.env }));

async function editEachList(context: CommandContext, edit: (place: ProjectPlace) => string): Promise<number> {
  const roots = projectRoots(context.cwd, [], { withInner: true });
  for (const root of roots) {
    const place = { ...context, root, isInner: isInnerProject(root, roots) };
    context.terminal.say(await withEditLock(root, (draftFolder) => edit({ ...place, draftFolder })));
  }
  return 0;
}
