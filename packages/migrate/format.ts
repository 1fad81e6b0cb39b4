import { createRequire } from 'node:module';
import { join } from 'node:path';
import { changeTo, type FileChange } from './change';
import type { Neighbours } from './neighbours/neighbours';

interface Prettier {
  resolveConfig(path: string, options: object): Promise<object | null>;
  getFileInfo(path: string, options: object): Promise<{ ignored: boolean }>;
  format(text: string, options: object): Promise<string> | string;
}

/** Runs the project's own prettier on a changed file, if the file followed it before. So no other line changes. */
export async function formatted<Change extends FileChange>(
  change: Change,
  root: string,
  { graph }: Neighbours,
): Promise<Change> {
  const { file, path, before, after } = change;
  if (!graph.workspace.declares('prettier', file)) return change;
  try {
    const prettier = createRequire(path)('prettier') as Prettier;
    if ((await prettier.getFileInfo(path, { ignorePath: join(root, '.prettierignore') })).ignored) return change;
    const options = { ...(await prettier.resolveConfig(path, { editorconfig: true })), filepath: path };
    if (before && (await prettier.format(before.text, options)) !== before.text) return change;
    return { ...change, ...changeTo(root, file, before, await prettier.format(after.text, options)) };
  } catch {
    // It is not installed, or cannot read this file. The edit is right without it.
    return change;
  }
}
