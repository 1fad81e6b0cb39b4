import { posix } from 'node:path';
import { effectsOf, type Effects } from '../../packages/codemod/migrate';
import { isWithin } from '../../packages/config/globs';
import { decodeSource } from '../../packages/files/text';
import type { Project } from '../project';
import { readOne } from '../snapshots/snapshot';
import { Importers } from './importers';

const SET_UP_FILE = /(?:^|\/)(?!global)[^/]*setup[^/]*$/i;

/** The other files that run in one process with a file. Their mocks and variables reach its spawns too. */
export class Neighbours {
  readonly importers: Importers;
  private readonly effects = new Map<string, Effects>();
  private readonly setUpFiles: { file: string; folder: string }[];

  constructor(private readonly project: Project) {
    this.importers = new Importers(project);
    const packages = project.snapshot.paths
      .filter((path) => path.endsWith('/package.json'))
      .map((path) => posix.dirname(path));
    const packageOf = (file: string): string =>
      packages.filter((folder) => isWithin(file, folder)).sort((a, b) => b.length - a.length)[0] ?? '';
    this.setUpFiles = project.files
      .filter((file) => SET_UP_FILE.test(file) && !this.importers.isTest(file))
      .map((file) => ({ file, folder: packageOf(file) }));
  }

  of(file: string): [file: string, effects: Effects][] {
    const setUp = this.setUpFiles.filter(({ folder }) => isWithin(file, folder)).map((each) => each.file);
    const files = new Set([...this.importers.testsOf(file), ...this.importers.importsOf(file), ...setUp]);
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
