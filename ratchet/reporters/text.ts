import { join } from 'node:path';
import { relativePath } from '../../packages/files/disk';
import { describeSite } from '../../packages/pending/problems';
import type { Status } from '../../packages/pending/standing';
import { exitCodeOf, type Outcome, type ShownProblem } from '../outcome';
import type { ReportContext, Reporter } from './reporter';
import { printable, type Style } from './terminal';
import { count } from './words';

const EXCERPT_LENGTH = 140;
const STATUS_STYLES: Record<Status, Style> = { new: 'red', pending: 'yellow', allowed: 'green' };

export const checkText: Reporter = (outcome, context) => {
  const { problems } = outcome;
  const tally = (severity: string): number => problems.filter((problem) => problem.severity === severity).length;
  const found = [
    tally('error') && count(tally('error'), 'error'),
    tally('warning') && count(tally('warning'), 'warning'),
  ];
  const verdict = context.paint(exitCodeOf(outcome) === 0 ? 'green' : 'red', found.filter(Boolean).join(', ') || 'OK');
  const blocks = problems.map((problem) => problemBlock(problem, outcome, context));
  return page(blocks, outcome, `${verdict}: ${siteTotals(outcome)}`, context);
};

export const listText: Reporter = (outcome, context) => {
  const rows = outcome.sites.map((site) => {
    const status = context.paint(STATUS_STYLES[site.status], site.status);
    const scope = site.scope === null ? '' : context.paint('dim', printable(`  in "${site.scope}"`));
    return `${place(site, outcome, context)}  ${status}  ${printable(describeSite(site))}${scope}\n`;
  });
  const blocks = [rows.join(''), ...outcome.problems.map((problem) => problemBlock(problem, outcome, context))];
  return page(
    blocks.filter(Boolean),
    outcome,
    `${count(outcome.sites.length, 'raw spawn')}: ${siteTotals(outcome)}`,
    context,
  );
};

function page(blocks: string[], { notes }: Outcome, summary: string, { paint }: ReportContext): string {
  return `${[...blocks, ...notes.map((note) => paint('dim', printable(note))), summary].join('\n')}\n`;
}

function problemBlock(problem: ShownProblem, outcome: Outcome, context: ReportContext): string {
  const { paint } = context;
  const severity = paint(problem.severity === 'error' ? 'red' : 'yellow', problem.severity);
  const lines = [
    `${place(problem, outcome, context)}  ${severity}  ${printable(problem.cause)} ${paint('dim', `[${problem.kind}]`)}`,
  ];
  if (problem.excerpt?.trim())
    lines.push(paint('dim', `  ${problem.line} | ${printable(shorten(problem.excerpt, problem.column))}`));
  for (const line of problem.remedy.split('\n')) lines.push(`  ${printable(line)}`);
  return `${lines.join('\n')}\n`;
}

/** Relative to the working folder, which is how terminals resolve a click. */
function place(
  at: { file: string; line: number; column: number },
  { root }: Outcome,
  { cwd, paint }: ReportContext,
): string {
  return paint('cyan', printable(`${relativePath(cwd, join(root, at.file))}:${at.line}:${at.column}`));
}

function shorten(line: string, column: number): string {
  if (line.trim().length <= EXCERPT_LENGTH) return line.trim();
  const rest = line.slice(column - 1);
  return `${column > 1 ? '… ' : ''}${rest.slice(0, EXCERPT_LENGTH)}${rest.length > EXCERPT_LENGTH ? ' …' : ''}`;
}

function siteTotals({ sites, files }: Outcome): string {
  const totals = Object.keys(STATUS_STYLES).map(
    (status) => `${sites.filter((site) => site.status === status).length} ${status}`,
  );
  return `${totals.join(', ')}; ${count(files, 'file')} scanned.`;
}
