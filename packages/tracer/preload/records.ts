// What the CLI and the preload tell each other. The preload is copied elsewhere, so this folder imports only Node and the runners.

/** Saved as settings.json beside the copy of the preload. */
export interface Settings {
  /** Frames in this folder, and outside node_modules, are the project's. */
  root: string;
  /** The boxes that the whole run is in. They make no spawn count as boxed. */
  outerBoxes: string[];
  /** Absent if spawns are not recorded. */
  spawns?: {
    /** For each variable that the run started with, a 16-bit checksum, from which no value can be had back. */
    checksums: Record<string, number>;
    salt: number;
    /** The names that any box sets. */
    boxNames: string[];
    /** The path of the shell parser. */
    shellParser: string;
    /** NAME=value pairs that every box gives, so that a project loses nothing by setting them. */
    pinned?: string[];
    /** A call through the builder in one of these places throws, and starts nothing. */
    refused?: { file: string; line: number; endLine: number }[];
    /** So does a spawn that lacks one of these variables. The key is the file, a NUL and the program. */
    required?: Record<string, string[]>;
  };
  /** The folder of stand-ins for denied programs, which each Node process puts first on PATH again. */
  standIns?: string;
  recordsConnections: boolean;
  recordsProcesses: boolean;
}

export interface Frame {
  file: string;
  line: number;
  column: number;
}

/** Where a call came from. */
export interface Origin {
  /** The project's frames, innermost first. */
  frames: Frame[];
  /** The package that the project called, or else the outermost one on the stack that is no runner. */
  library?: string;
  /** All the code on the stack is a runner's, or that of a tool which it compiles or measures with. */
  isRunnerOnly: boolean;
  viaBuilder: boolean;
  test?: string;
}

export interface SpawnRecord extends Origin {
  type: 'spawn';
  program: string;
  /** The other programs of a shell line. */
  alsoRuns?: string[];
  boxed: boolean;
  /** Those of its programs that were found on PATH, outside the project. */
  fromMachine: string[];
  variables: string[];
  /** False in a process that a test started. */
  isInTestsOwnProcess: boolean;
  /** Those of `variables` that the test process was started with. */
  inherited: string[];
  /** Those that were set in `process.env` later. */
  changed: string[];
  /** It was not started. This has the required variables that it lacked, if that was why. */
  refusedFor?: string[];
}

/** One line of the record file. */
export type TraceRecord =
  | SpawnRecord
  | { type: 'process'; mayRunTests: boolean }
  | { type: 'test'; file: string; boxed: boolean }
  | ({ type: 'refused'; host: string; port: number } & Origin)
  /** A server listened there, or a connection to it worked. */
  | { type: 'served'; port: number };

/** One line of the process file, which only Windows needs. Without `program`, the process has ended. */
export interface ProcessEvent {
  pid: number;
  program?: string;
}
