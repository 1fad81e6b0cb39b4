/** Replaces the text from `start` up to `end`. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** Takes edits in source order. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  let result = '';
  let position = 0;
  for (const edit of edits) {
    result += text.slice(position, edit.start) + edit.text;
    position = edit.end;
  }
  return result + text.slice(position);
}

/** Where a node's end lies once the edits are applied. */
export function shiftEnd(offset: number, edits: readonly Edit[]): number {
  return edits.reduce(
    (shifted, { start, end, text }) =>
      start < offset && end <= offset ? shifted + text.length - (end - start) : shifted,
    offset,
  );
}
