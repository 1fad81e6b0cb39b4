import { groupBy } from '../../io';
import type { Project } from '../../project';
import { SETUP_ENTRY } from '../../runners';
import type { FileChange } from '../change';
import type { Neighbours } from '../neighbours/neighbours';
import { Drafts } from './drafts';
import { ConfigWiring } from './wire-configs';
import { ScriptWiring } from './wire-scripts';

export interface SetupPlan {
  changes: FileChange[];
  /** The names of the runners that were found. */
  runners: string[];
  /** Sentences about the scripts that the changes put under `guard`. */
  guarded: string[];
  /** The edits that could not be made, as sentences. */
  byHand: string[];
  /** Whether every runner that was found runs in a box, once the changes are made. */
  isComplete: boolean;
}

/** Boxes the runners that the project's package scripts or configs name: by the setup entry, or else by `guard`. */
export function planSetup(project: Project, neighbours: Neighbours): SetupPlan {
  const testsByPackage = groupBy(project.files, (file) => neighbours.graph.workspace.packageOf(file));
  const packages = [...new Set([...testsByPackage.keys(), ''])];
  const drafts = new Drafts(project.root);
  const wiring = new ConfigWiring(project, neighbours, drafts);
  const scripts = new ScriptWiring(drafts);
  wiring.wire(packages);
  for (const config of wiring.unwired) scripts.makeUpFor(config);
  for (const folder of packages) scripts.wirePackage(folder, testsByPackage.get(folder) ?? [], wiring.configs);
  const byHand = [...scripts.byHand];
  if (wiring.configs.length === 0 && !scripts.hasFoundRunner)
    byHand.push(`No test runner was found in the package scripts. Have yours load '${SETUP_ENTRY}' before the tests.`);
  return {
    changes: drafts.changes,
    runners: wiring.configs.map(({ runner }) => runner.name),
    guarded: [...scripts.guarded],
    byHand,
    isComplete: byHand.length === 0,
  };
}
