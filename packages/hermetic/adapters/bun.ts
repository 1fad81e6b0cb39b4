import { spawningThrough, withOptionsAt, wrapLibrary, type Callable, type Options, type Spawning } from './wrapping';

const SHELL_SETTINGS = new Set<unknown>(['cwd', 'nothrow', 'throws']);

export function adapt<Library>(library: Library, box: Spawning): Library {
  const boxed = (options: Options): Options => ({
    ...options,
    ...box.timeout(options),
    env: box.environment(options.env),
  });
  return wrapLibrary(library, 'wrapBun', ['spawn', 'spawnSync', '$'], (spawner) => {
    if ('nothrow' in spawner) return wrapShell(spawner, box);
    return spawningThrough(box, spawner, (args) => withOptionsAt(args, Array.isArray(args[0]) ? 1 : 0, boxed));
  });
}

function wrapShell(shell: Callable, box: Spawning): Callable {
  let shellEnv: unknown;
  // The target is a stand-in, because a proxy may not hide the read-only `Shell` of its target.
  const hermetic: Callable = new Proxy((): void => {}, {
    apply(_target, self, args) {
      // A shell command starts only when it is awaited, so its environment can still be set.
      const command = box.start(args, () => Reflect.apply(shell, self, args)) as { env: Callable };
      const setEnv = command.env.bind(command);
      command.env = (env) =>
        setEnv(box.meaning === 'exact' ? box.environment(env ?? shellEnv) : box.environment(shellEnv, env));
      return command.env();
    },
    get(_target, key) {
      const member = Reflect.get(shell, key) as Callable;
      if (key === 'Shell') {
        const construct = (target: Callable, args: unknown[]): Callable =>
          wrapShell(Reflect.construct(target, args) as Callable, box);
        return new Proxy(member, { construct });
      }
      if (key !== 'env' && !SHELL_SETTINGS.has(key)) return member;
      return (...args: unknown[]): Callable => {
        if (key === 'env') shellEnv = args[0];
        else member.apply(shell, args);
        return hermetic;
      };
    },
  });
  return hermetic;
}
