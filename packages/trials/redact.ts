import { looksLikeCredential } from '../policy';

/** Shorter values, such as `true` or `1`, are ordinary words of any text. */
const SHORTEST = 6;
/** Paths of files, which every stack trace has. */
const PATH_LIKE = /^(?:\/|[A-Z]:\\)|^[a-z]+$/;

/** Puts a variable's name wherever a text has its value. */
export function withoutValues(text: string, env: NodeJS.ProcessEnv): string {
  return Object.entries(env as Record<string, string>)
    .filter(
      ([name, value]) =>
        !/^npm_(?:package|lifecycle|command)/.test(name) && value.length >= (looksLikeCredential(name) ? 3 : SHORTEST),
    )
    .filter(([name, value]) => looksLikeCredential(name) || !PATH_LIKE.test(value))
    .sort(([, a], [, b]) => b.length - a.length)
    .reduce((result, [name, value]) => result.replaceAll(value, () => `$${name}`), text);
}
