import {
  isObject,
  spawningThrough,
  withOptions,
  withOptionsAt,
  wrapLibrary,
  type Options,
  type Spawning,
} from './wrapping';

export function adapt<Library>(library: Library, box: Spawning): Library {
  const boxed = (options: Options): Options => {
    const { timeout } = box.timeout(options);
    const signal = timeout !== undefined && !options.signal && { signal: AbortSignal.timeout(timeout) };
    const env = options.clearEnv
      ? box.reading('exact').environment(options.env ?? {})
      : box.reading('merged').environment(options.env);
    return { ...options, ...signal, env, clearEnv: true };
  };
  // Only `Deno.run` takes its command inside the options.
  const rewrite = (args: unknown[]): unknown[] =>
    isObject(args[0]) && 'cmd' in args[0] ? withOptionsAt(args, 0, boxed) : withOptions(args, boxed);
  return wrapLibrary(library, 'wrapDeno', ['Command', 'run', 'spawn', 'spawnAndWait', 'spawnAndWaitSync'], (spawner) =>
    spawningThrough(box, spawner, rewrite),
  );
}
