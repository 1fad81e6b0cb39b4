import { styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'red' | 'yellow' | 'green' | 'cyan';
export type Paint = (style: Style, text: string) => string;

export const NO_PAINT: Paint = (_style, text) => text;

/** Colour is for terminals only, and NO_COLOR turns it off there too. */
export function paintFor(stream: NodeJS.WriteStream): Paint {
  return stream.isTTY && stream.hasColors() ? (style, text) => styleText(style, text) : NO_PAINT;
}

/** Text from a user's files, made safe to print: it can neither drive the terminal nor issue a CI command. */
export function printable(text: string): string {
  return text
    .replace(/\t/g, ' ')
    .replace(
      /[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
    )
    .replace(/^(\s*):(?=:)/, '$1\\:')
    .replace(/##(?=(?:vso)?\[)/g, '#\\#');
}

export function printableLines(text: string): string {
  return text
    .split('\n')
    .map((line) => printable(line.trimEnd()))
    .join('\n');
}
