import {
  isObject,
  rewriting,
  withOptions,
  withOptionsAt,
  wrapLibrary,
  type Callable,
  type Environment,
  type Options,
} from './wrapping';

export function wrapPty<Library>(library: Library, environment: Environment): Library {
  const boxed = (options: Options): Options => ({ ...options, env: environment(options.env) });
  return wrapLibrary(library, 'wrapPty', ['spawn', 'fork', 'createTerminal'], (spawner) =>
    rewriting(spawner, (args) => withOptionsAt(args, 2, boxed)),
  );
}

export function wrapCrossSpawn<Library>(library: Library, environment: Environment): Library {
  const boxed = (options: Options): Options => ({ ...options, env: environment(options.env) });
  return wrapLibrary(library, 'wrapCrossSpawn', ['spawn', 'sync'], (spawner) =>
    rewriting(spawner, (args) => withOptions(args, boxed)),
  );
}

export function wrapTinyexec<Library>(library: Library, environment: Environment): Library {
  const boxed = (options: Options): Options => {
    const nodeOptions = options.nodeOptions as Options | undefined;
    // Before 1.4 there is no inheritEnv, but an undefined value hides the parent's.
    const hidden = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
    return {
      ...options,
      inheritEnv: false,
      nodeOptions: { ...nodeOptions, env: { ...hidden, ...environment(nodeOptions?.env) } },
    };
  };
  const withPipe = (result: unknown): unknown => {
    if (isObject(result) && typeof result.pipe === 'function') result.pipe = wrap(result.pipe as Callable);
    return result;
  };
  const wrap = (spawner: Callable): Callable => rewriting(spawner, (args) => withOptionsAt(args, 2, boxed), withPipe);
  return wrapLibrary(library, 'wrapTinyexec', ['x', 'exec', 'xSync', 'execSync', 'ExecProcess'], wrap);
}

export function wrapDeno<Library>(library: Library, environment: Environment): Library {
  const boxed = (options: Options): Options => ({ ...options, env: environment(options.env), clearEnv: true });
  // Only `Deno.run` takes its command inside the options.
  const rewrite = (args: unknown[]): unknown[] =>
    isObject(args[0]) && 'cmd' in args[0] ? withOptionsAt(args, 0, boxed) : withOptions(args, boxed);
  return wrapLibrary(library, 'wrapDeno', ['Command', 'run', 'spawn', 'spawnAndWait', 'spawnAndWaitSync'], (spawner) =>
    rewriting(spawner, rewrite),
  );
}
