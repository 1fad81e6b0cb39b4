import type { Finding } from '../detector/finders/finding';
import type { Flow } from '../detector/flow/flow';
import type { Editor } from './editor';
import type { Imports } from './imports';
import type { References } from './references';

/** One attempt at migrating a file. */
export interface Rewrite {
  flow: Flow;
  editor: Editor;
  imports: Imports;
  references: References;
}

/** One module's sites: those to migrate, and those that must stay raw. */
export interface Split {
  module: string;
  moving: Finding[];
  staying: Finding[];
}
