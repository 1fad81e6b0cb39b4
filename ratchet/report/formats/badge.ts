import type { Report } from '../model';

/** For a shields.io endpoint, which rejects keys that it does not know. */
export function badge({ pending, allowed, ratePerWeek }: Report): string {
  const message = allowed > 0 ? `${pending} pending, ${allowed} allowed` : `${pending} pending`;
  const color = pending === 0 ? 'brightgreen' : (ratePerWeek ?? 0) > 0 ? 'yellow' : 'orange';
  return `${JSON.stringify({ schemaVersion: 1, label: 'raw spawns', message, color })}\n`;
}
