import { effectsOf, type Effects } from '../../packages/codemod/migrate';
import { decodeSource } from '../../packages/files/text';
import type { Project } from '../project';
import { readOne } from '../snapshots/snapshot';
import { Importers } from './importers';
import { setUpFinder } from './set-up-files';

/** The other files that run in one process with a file. Their mocks and variables reach its spawns too. */
export class Neighbours {
  readonly importers: Importers;
  private readonly effects = new Map<string, Effects>();
  private readonly setUpFilesOf: (file: string) => string[];

  constructor(private readonly project: Project) {
    this.importers = new Importers(project);
    this.setUpFilesOf = setUpFinder(project, (file) => this.importers.isTest(file));
  }

  of(file: string): [file: string, effects: Effects][] {
    const files = new Set([
      ...this.importers.testsOf(file),
      ...this.importers.importsOf(file),
      ...this.setUpFilesOf(file),
    ]);
    files.delete(file);
    return [...files].map((each) => [each, this.effectsIn(each)]);
  }

  private effectsIn(file: string): Effects {
    const { snapshot, config } = this.project;
    const effects =
      this.effects.get(file) ?? effectsOf(decodeSource(readOne(snapshot, file) ?? Buffer.alloc(0)), file, config);
    this.effects.set(file, effects);
    return effects;
  }
}
