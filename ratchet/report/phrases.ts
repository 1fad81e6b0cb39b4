import { count } from '../reporters/words';
import type { Exception, Report, Share } from './model';
import { WINDOW_WEEKS } from './trend';

const BARS = '▁▂▃▄▅▆▇█';
const SPARKLINE_WIDTH = 48;

const BREAKDOWN_TITLES = {
  folder: 'By package or folder',
  spawner: 'By spawner',
  command: 'By command',
  owner: 'By owner',
};

export function breakdownsOf(report: Report): [title: string, shares: Share[]][] {
  const all = Object.entries(BREAKDOWN_TITLES).map(([key, title]): [string, Share[]] => [
    title,
    report.breakdowns[key as keyof typeof BREAKDOWN_TITLES],
  ]);
  return all.filter(([, shares]) => shares.length > 0);
}

export function headline({ pending, files, allowed }: Report): string {
  const state =
    pending === 0 ? 'No raw spawns pending' : `${count(pending, 'raw spawn')} pending in ${count(files, 'file')}`;
  return allowed > 0 ? `${state}; ${allowed} allowed` : state;
}

/** Measured from the list's highest point. Allowing a call is no progress. */
export function progressOf({ history, pending }: Report): { peak: number; migrated: number; excused: number } {
  const excused = history.at(-1)?.excused ?? 0;
  const peak = history.reduce((most, point) => Math.max(most, point.pending + point.excused), pending + excused);
  return { peak, migrated: peak - pending - excused, excused };
}

export function outlook(report: Report): string {
  const { pending, ratePerWeek, projectedZero } = report;
  const { peak, migrated, excused } = progressOf(report);
  const progress =
    peak > 0
      ? `${migrated} of ${peak} migrated${excused > 0 ? `, and ${excused} allowed or excluded instead` : ''}.`
      : '';
  if (pending === 0) return progress;
  if (ratePerWeek === null) return `${progress} There is too little history for a rate.`;
  const rate = ratePerWeek < 0 ? `the list grew by ${-ratePerWeek} a week` : `the rate was ${ratePerWeek} a week`;
  const projection = projectedZero
    ? `At that rate it reaches zero on ${projectedZero}.`
    : 'That supports no projected date.';
  return `${progress} Over the last ${WINDOW_WEEKS} weeks ${rate}. ${projection}`;
}

/** Scaled from zero, one bar for each commit or for an even sample of them. */
export function sparkline({ history }: Report): string {
  const peak = history.reduce((most, { pending }) => Math.max(most, pending), 1);
  const width = Math.min(history.length, SPARKLINE_WIDTH);
  const sample = Array.from(
    { length: width },
    (_, index) => history[Math.round((index * (history.length - 1)) / Math.max(1, width - 1))],
  );
  const bars = sample.map((point) => BARS[Math.ceil(((point?.pending ?? 0) / peak) * (BARS.length - 1))]).join('');
  const [first, last] = [history[0], history.at(-1)].map(
    (point) => point && `${point.pending} on ${point.date.slice(0, 10)}`,
  );
  return history.length > 1 ? `${first}  ${bars}  ${last}` : first ? `${bars}  ${first}` : '';
}

export function coverage({ kind, covers }: Exception): string {
  return kind === 'allow' ? `allows ${count(covers, 'raw spawn')}` : `excludes ${count(covers, 'file')}`;
}

export function fixableSummary({ next: { fixable } }: Report): string {
  return `can clear ${count(
    fixable.reduce((sum, { pending }) => sum + pending, 0),
    'raw spawn',
  )} in ${count(fixable.length, 'file')}`;
}
