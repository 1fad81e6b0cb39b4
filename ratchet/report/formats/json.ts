import type { Report } from '../model';

export function json(report: Report): string {
  return `${JSON.stringify(report, null, 2)}\n`;
}
