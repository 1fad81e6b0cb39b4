// The spawners that the aliases in a runner's config may send somewhere else.
import { CATALOGUE, identifyModule, type DetectorOptions } from '../../detector';

/** vite's `find: /…/`, and a key of Jest's moduleNameMapper that is more than a name. */
const PATTERN = /\bfind['"]?\s*:\s*\/((?:[^/\\\n]|\\.)+)\/|['"](\^[^'"\n]*|[^'"\n]*[$)\]])['"]\s*:/g;

/** Those whose name is written out. `imports` are the config's own. */
export function spawnersNamedIn(text: string, path: string, imports: string[], options: DetectorOptions): string[] {
  const imported = imports.map((each) => each.replace(/^node:/, ''));
  // An import is one mention of the name, so only a further mention counts as an alias.
  const isMapped = (word: string): boolean => text.split(word).length > (imported.includes(word) ? 2 : 1);
  return [...new Set(text.match(/[\w@#./-]+/g))].flatMap((word) => {
    const { type, module } = identifyModule(word.replace(/^\/|\/$/g, ''), path, options);
    // Bun and Deno are programs too, and an import map that pins a version maps a name to itself.
    return type === 'spawner' && !/^(?:Bun|Deno)$/.test(module) && isMapped(word) && !text.includes(`npm:${word}`)
      ? module
      : [];
  });
}

/** Those that a pattern matches, such as /^node:(.*)$/. */
export function spawnersMatchedIn(text: string): string[] {
  const patterns = [...text.matchAll(PATTERN)].flatMap(([, literal, key = '']) => {
    try {
      return new RegExp(literal ?? key.replaceAll('\\\\', '\\'));
    } catch {
      // It was the key of something else.
      return [];
    }
  });
  return CATALOGUE.flatMap(({ name, isCore }) => {
    const spellings = isCore ? [name, `node:${name}`] : [name];
    return patterns.some((pattern) => spellings.some((each) => pattern.test(each))) ? name : [];
  });
}

/** Those that are a whole key, as in `'^execa$': './fake.js'`, whose value is a path of the project's own. */
export function spawnersKeyedIn(text: string, path: string, options: DetectorOptions): string[] {
  return [...text.matchAll(/['"]?\^?([\w@/-]+)\$?['"]?\s*:\s*['"](?:\.|<rootDir>)(?![^'"]*node_modules)/g)].flatMap(
    ([, key = '']) => {
      const { type, module } = identifyModule(key, path, options);
      return type === 'spawner' ? module : [];
    },
  );
}
