import { posix } from 'node:path';
import { DEFAULT_BUILDER } from '../io';
import { CATALOGUE } from './catalogue';
import { withoutIdleMentions } from './idle-mentions';
import { isRelative, modulePath } from './modules';
import type { DetectorOptions } from './site';

const importOf = (names: string[]): RegExp => new RegExp(`['"\`:/](?:${names.join('|')})(?:['"\`@/?]|\\.ts)`);
const PACKAGE = importOf(CATALOGUE.flatMap(({ name, onlyWith }) => (onlyWith ? [] : name)));
const PACKAGES_WITH_A_WORD = CATALOGUE.flatMap(({ name, onlyWith }) =>
  onlyWith ? { word: onlyWith, pattern: importOf([name]) } : [],
);

// `Deno.test` is in every Deno test, so a global counts only beside a spawning member or when used some other way.
const RUNTIMES = CATALOGUE.flatMap(({ global, shape }) => {
  if (!global) return [];
  const members = Object.keys(shape.members ?? {})
    .map(escapeRegExp)
    .join('|');
  return { global, use: new RegExp(`\\b${global}\\b(?!\\.(?!${members})\\w)`), member: new RegExp(members) };
});

// `\u`, or an escape in a string that could be a name. A name has no line break, tab or quote in it.
const MAY_SPELL_A_NAME = /\\(?:u|[^nrt\\'"`$](?<=['"`][^'"`\n]{0,200}\\[^]))/;
const ESCAPE = /\\(?:x([\da-f]{2})|u([\da-f]{4})|u\{0*([\da-f]{1,4})\}|([0-7]{1,3})|\r\n|[\r\n\u2028\u2029]|(.))/gi;
// Ends only where an escape starts.
const PIECE = /(?:\\[^]|[^\\]){1,4096}[^\\]*/g;

/** False only for text that can hold no site, which spares most files the parser. */
export function mayHoldSite(text: string, options: DetectorOptions): boolean {
  const names = (piece: string): boolean => mentions(piece, options);
  return spellingsOf(text).some((each) => names(each) && names(withoutIdleMentions(each, names)));
}

/** Wider than `mayHoldSite`: it is also true of a file that only mocks a spawner. */
export function namesSpawner(text: string, options: DetectorOptions): boolean {
  return spellingsOf(text).some((each) => mentions(each, options));
}

export function mayUseBuilder(text: string, { builder }: DetectorOptions): boolean {
  return text.includes(DEFAULT_BUILDER) || (builder !== DEFAULT_BUILDER && mayImport(text, builder));
}

export function mayMockChildProcess(text: string): boolean {
  return (
    text.includes('child_process') && /(?:[mM]ock|[mM]odule)\(\s*(?:import\()?['"`](?:node:)?child_process/.test(text)
  );
}

function spellingsOf(text: string): string[] {
  return [
    text,
    // A file that was saved in a wide encoding must reach the parser and fail there, not pass as clean.
    ...(text.includes('\0') ? [text.replaceAll('\0', '')] : []),
    ...(MAY_SPELL_A_NAME.test(text) ? [unescaped(text)] : []),
  ];
}

function mentions(text: string, options: DetectorOptions): boolean {
  return (
    PACKAGE.test(text) ||
    PACKAGES_WITH_A_WORD.some(({ word, pattern }) => text.includes(word) && pattern.test(text)) ||
    RUNTIMES.some(({ global, use, member }) => text.includes(global) && use.test(text) && member.test(text)) ||
    options.spawners.some(
      ({ module, formerPath }) => mayImport(text, module) || (!!formerPath && mayImport(text, formerPath)),
    ) ||
    // A builder call is a site only when it is given the environment.
    (text.includes('env') && mayUseBuilder(text, options))
  );
}

function mayImport(text: string, module: string): boolean {
  if (!isRelative(module)) return text.includes(module.replace(/^(?:node|npm):/, ''));
  // From inside its own folder, an index module is imported without its name.
  return text.includes(posix.basename(modulePath(module))) || /['"`/]\.\.?\/*(?:index[.\w]*)?['"`]/.test(text);
}

/** Piece by piece, because `replace` holds all of its matches in memory at once. */
function unescaped(text: string): string {
  return text.replace(PIECE, (piece) => piece.replace(ESCAPE, unescape));
}

function unescape(
  _escape: string,
  byte?: string,
  unit?: string,
  point?: string,
  octal?: string,
  self?: string,
): string {
  const hex = byte ?? unit ?? point;
  if (hex) return String.fromCharCode(parseInt(hex, 16));
  return octal ? String.fromCharCode(parseInt(octal, 8)) : (self ?? '');
}

function escapeRegExp(text: string): string {
  return text.replace(/\W/g, '\\$&');
}
