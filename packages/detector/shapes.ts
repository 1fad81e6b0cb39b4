/** Where a spawner's arguments hold the command. The rest are options, which are no part of a site's identity. */
export type Signature =
  | 'file' // (file, args?, options?)
  | 'line' // (commandLine, options?)
  | 'words' // (file, ...args, options?)
  | 'argv' // ([file, ...args], options?) or ({ cmd })
  | 'args-option' // (file, { args }) or (file, args, options?)
  | 'command-option' // ({ command, args })
  | 'none';

/** What a library value is, and what can be reached from it. */
export interface Shape {
  /** Calling it starts a process. */
  signature?: Signature;
  /** Called with options alone, it returns a configured copy of itself. */
  bindsOptions?: boolean;
  /** It starts a process only when given a command, not a stream. */
  pipes?: boolean;
  /** It hands the module itself to its callback, as tap's `test` does. */
  callsBackWithModule?: boolean;
  members?: Record<string, Shape>;
  /** The shape of every member that is not named above. */
  otherMembers?: Shape;
  returns?: Shape;
}

export interface Library {
  /** A regular expression for the package name. */
  name: string;
  shape: Shape;
  /** The global that holds this library in its own runtime. */
  global?: string;
  /** A subpath whose import turns the library's exports into globals. */
  globalsEntry?: string;
  /** It wins over an entry of the same name in a config's `spawners`. */
  isCore?: boolean;
  /** The only subpaths that spawn, as a regular expression. */
  subpath?: string;
  /** For a library that mostly does other things: a word that every file which spawns with it must have. */
  onlyWith?: string;
  recipe?: Recipe;
}

/** Where a library takes a child's whole environment. A call that gives the builder's `env()` there needs no adapter. */
export type Recipe =
  /** `env` itself, or the option that holds it. Without a `position`, the options are the first object among the arguments. */
  | { option: string; position?: number }
  /** The methods to call on the result. */
  | { methods: string[] };

export function memberShape(shape: Shape, name: string): Shape | undefined {
  return shape.members && Object.hasOwn(shape.members, name) ? shape.members[name] : shape.otherMembers;
}
