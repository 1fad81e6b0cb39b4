import { styleText } from 'node:util';
import type { Output } from './terminal';

export type Style = 'bold' | 'dim' | 'red' | 'yellow' | 'green' | 'cyan';
export type Paint = (style: Style, text: string) => string;

export const NO_PAINT: Paint = (_style, text) => text;

/** Colour is for terminals only, and NO_COLOR turns it off there too. */
export function paintFor(stream: Output): Paint {
  return stream.isTTY && stream.hasColors?.() ? (style, text) => styleText(style, text) : NO_PAINT;
}

/** Text from a user's files, made safe to print: it can neither drive the terminal nor issue a CI command. */
export function printable(text: string): string {
  return withoutControls(text.replace(/[\r\n]/g, spelledOut)).replace(/^(\s*):(?=:)/, '$1\\:');
}

/** For a format that escapes line ends in its own way. CI logs show every format, and read commands from each. */
export function withoutControls(text: string): string {
  return text
    .replace(/\t/g, ' ')
    .replace(/(?![\r\n])[\p{Cc}\u2028\u2029\u202A-\u202E\u2066-\u2069]/gu, spelledOut)
    .replace(/##(?=\w*\[)/g, '#\\#');
}

/** The same, as JSON that parses to the very same value. */
export function printableJson(value: unknown): string {
  const unsafe = /[\u007F-\u009F\u2028\u2029\u202A-\u202E\u2066-\u2069]|(?<=#)#(?=\w*\[)/g;
  return `${JSON.stringify(value, null, 2).replace(unsafe, spelledOut)}\n`;
}

function spelledOut(char: string): string {
  return `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

export function printableLines(text: string): string {
  return text
    .split('\n')
    .map((line) => printable(line.trimEnd()))
    .join('\n');
}
