import type { Reporter } from './reporter';

export const CHECK_FORMATS = ['text', 'json', 'github', 'sarif', 'gitlab'] as const;

/** Each machine format is the file of its name, and exports a reporter of that name. */
export function machineReporter(format: Exclude<(typeof CHECK_FORMATS)[number], 'text'>): Reporter {
  return (require(`./${format}`) as Record<typeof format, Reporter>)[format];
}
