import { isUtf8 } from 'node:buffer';

export interface DecodedText {
  text: string;
  /** Turns edited text back into bytes, with the same encoding and byte order mark. */
  encode(text: string): Buffer;
}

type Encoding = 'utf8' | 'utf16le' | 'utf16be' | 'latin1';

/** For files that we may write back. Bytes that are not UTF-8 are read as Latin-1, which loses none of them. */
export function decode(bytes: Buffer): DecodedText {
  const encoding = wideEncoding(bytes) ?? (isUtf8(bytes) ? 'utf8' : 'latin1');
  const whole = toText(bytes, encoding);
  const mark = whole.startsWith('\uFEFF') ? '\uFEFF' : '';
  return { text: whole.slice(mark.length), encode: (text) => toBytes(mark + text, encoding) };
}

/** Source text as Node and ESLint read it, so that both give the same columns and fingerprints. */
export function decodeSource(bytes: Buffer): string {
  const text = toText(bytes, wideEncoding(bytes) ?? 'utf8');
  return text.startsWith('\uFEFF') ? text.slice(1) : text;
}

export function lineEndOf(text: string): string {
  return /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
}

function wideEncoding([first, second]: Buffer): Encoding | undefined {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf16be';
  return undefined;
}

function toText(bytes: Buffer, encoding: Encoding): string {
  if (encoding !== 'utf16be') return bytes.toString(encoding);
  return Buffer.from(bytes.subarray(0, bytes.length & ~1))
    .swap16()
    .toString('utf16le');
}

function toBytes(text: string, encoding: Encoding): Buffer {
  return encoding === 'utf16be' ? Buffer.from(text, 'utf16le').swap16() : Buffer.from(text, encoding);
}
