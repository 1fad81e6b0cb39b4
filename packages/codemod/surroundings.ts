import type { Obstacle } from './reasons';

/** What other files mean for one file's migration. The editor sees one file, and knows none of it. */
export interface Surroundings {
  mayBeMocked?(module: string): boolean;
  /** A file whose mock is sure to be in force for some run of this one. */
  mockerOf?(module: string): string | undefined;
  /** A runner's config that puts another file in the module's place. */
  replacerOf?(module: string): string | undefined;
  isInCycle?: boolean;
  /** The tests run under Jest and set variables, which a raw child with no `env` does not see there. */
  hidesChanges?: boolean;
  isSetByProject?(name: string): boolean;
  /** The variables that the project gives this file's children, and that a box cannot keep. */
  lostVariables?: ({ name: string } & Obstacle)[];
}
