import { printable } from './printable';

const SHOWN_ROWS = 40;

/** A title, its rows and a remedy. It is empty if there are no rows. */
export function section(title: string, rows: string[], remedy?: string): string {
  if (rows.length === 0) return '';
  const more = rows.length > SHOWN_ROWS ? [`and ${rows.length - SHOWN_ROWS} more`] : [];
  const lines = [...rows.slice(0, SHOWN_ROWS), ...more].map((row) => `  ${printable(row)}`);
  return [title, ...lines, ...(remedy ? [remedy] : [])].join('\n');
}
