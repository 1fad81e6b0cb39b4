// A process in the group of `guard` or `trace`. It reports each signal that the whole group gets, and ends the run if
// its parent is killed.
import { rmSync } from 'node:fs';
import { FORWARDED_SIGNALS } from './signal-names';

export interface Orders {
  /** Identifies the run's processes, if they have a marker. */
  boxId?: string;
  pids: number[];
  /** Folders to remove. */
  leftovers: string[];
  /** The file that lists edits to take back, and the module that can do so. */
  journal?: { path: string; module: string };
}

const orders: Orders = { pids: [], leftovers: [] };

for (const name of FORWARDED_SIGNALS) process.on(name, () => process.connected && process.send?.(name));
process.on('message', (more: Partial<Orders>) => Object.assign(orders, more));
process.on('disconnect', () => {
  const { endSurvivors, processesOf, runStepsSync } = require('../processes') as typeof import('../processes');
  runStepsSync(endSurvivors((known) => processesOf(orders.boxId ?? '', [...orders.pids, ...known]), 0));
  if (orders.journal)
    (require(orders.journal.module) as { undoJournal(path: string): void }).undoJournal(orders.journal.path);
  for (const folder of orders.leftovers) rmSync(folder, { recursive: true, force: true });
});
process.send?.('ready');
