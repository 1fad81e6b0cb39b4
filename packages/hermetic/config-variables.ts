import type jsTokens from 'js-tokens';

const DEFINED = /^(?:process|import\.meta)\.env\.(\w+)$/;
const IGNORED = /WhiteSpace|LineTerminatorSequence|Comment/;

/**
 * The names that a config's text gives under one of `keys`, as in `env: { NAME: '1' }`, or as a key of vite's `define`.
 * This runs in every test process, where a parser would take too long to load, so it reads tokens.
 */
export function variablesWrittenIn(text: string, keys: string[]): string[] {
  if (!keys.some((key) => text.includes(key))) return [];
  const tokens = [...(require('js-tokens') as typeof jsTokens)(text)].filter(({ type }) => !IGNORED.test(type));
  const wordAt = (at: number): string => tokens[at]?.value.replace(/^['"`]|['"`]$/g, '') ?? '';
  /** For each open brace, whether it holds variables. */
  const braces: boolean[] = [];
  return tokens.flatMap(({ value }, at) => {
    if (value === '{') braces.push(wordAt(at - 1) === ':' && keys.includes(wordAt(at - 2)));
    if (value === '}') braces.pop();
    const isKey = /^[{,]$/.test(tokens[at - 1]?.value ?? '') && /^[:,}]$/.test(tokens[at + 1]?.value ?? '');
    return !isKey ? [] : (DEFINED.exec(wordAt(at))?.[1] ?? (braces.at(-1) ? wordAt(at) : []));
  });
}
