import { printable } from './printable';

const SHOWN_ROWS = 40;

/** A title, its rows and a remedy. It is empty if there are no rows. */
export function section(title: string, rows: string[], remedy?: string, most = SHOWN_ROWS): string {
  if (rows.length === 0) return '';
  const more = rows.length > most ? [`and ${rows.length - most} more`] : [];
  const lines = [...rows.slice(0, most), ...more].map((row) => `  ${printable(row)}`);
  return [title, ...lines, ...(remedy ? [remedy] : [])].join('\n');
}
