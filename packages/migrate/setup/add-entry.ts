import { readConfig, TooDynamic } from '../../runner-configs';
import { SETUP_ENTRY, type Runner } from '../../runners';

export interface Wired {
  text: string;
  /** The paths and globs that the config names as projects. Each has a config of its own. */
  projects: string[];
}

/** Puts the setup entry in one config, which is under the keys `top` of its file. Throws `TooDynamic` if it cannot. */
export function addEntry({ setup }: Runner, file: string, original: string, top: string[] = []): Wired {
  const { list, item = SETUP_ENTRY, runsOutsideNode, finish } = setup;
  if (!list) throw new TooDynamic();
  const config = readConfig(file, original);
  const isListItself = Array.isArray(config.valueAt(...top));
  const path = isListItself ? top : [...top, ...(setup.projects ?? [])];
  const projects = isListItself || setup.projects ? config.valueAt(...path) : undefined;
  if (projects !== undefined && !Array.isArray(projects)) throw new TooDynamic();

  // A project does not inherit the root's setup files, unless it says `extends: true`.
  const places = projects?.flatMap((project, at) =>
    typeof project === 'string' ? [] : [config.valueAt(...path, at, 'extends') === true ? top : [...path, at]],
  );
  const text = (places ?? [top])
    .filter((place) => !runsOutsideNode?.((...keys) => config.valueAt(...place, ...keys)))
    .reduce((edited, place) => readConfig(file, edited).withFirst([...place, ...list], item), original);
  return { text: finish?.(text, file) ?? text, projects: projects?.filter((each) => typeof each === 'string') ?? [] };
}
