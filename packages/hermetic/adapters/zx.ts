import { isObject, isTemplate, wrapLibrary, type Callable, type Options, type Spawning } from './wrapping';

const STREAMS = ['stdout', 'stderr', 'stdall'];

export function adapt<Library>(library: Library, box: Spawning): Library {
  return wrapLibrary(library, 'wrapZx', ['$'], (root) => {
    // Settings such as `$.cwd = …` pass through to zx. Its `$.env` is an overlay like any other.
    const wrap = ($: Callable, envs: unknown[], bound: Options = {}): Callable =>
      new Proxy($, {
        apply(_target, _self, args: unknown[]) {
          const [first] = args;
          if (Array.isArray(first)) {
            const given = [Reflect.get(root, 'env'), ...envs].filter(Boolean);
            const env = box.environment(...(box.meaning === 'exact' ? given.slice(-1) : given));
            const timeout = box.timeout({ timeout: Reflect.get(root, 'timeout'), ...bound });
            return withPipe(box.start(args, () => ($({ env, ...timeout }) as Callable)(...args)));
          }
          const { env, ...options } = first as Options;
          return wrap($(options) as Callable, [...envs, env], { ...bound, ...options });
        },
        get(target, key) {
          const member = Reflect.get(target, key) as unknown;
          return key === 'sync' && typeof member === 'function' ? wrap(member as Callable, envs, bound) : member;
        },
      });

    // zx would start a template destination from its global settings.
    const withPipe = (source: unknown): unknown => {
      if (!isObject(source) || typeof source.pipe !== 'function') return source;
      const pipe = source.pipe as Callable & Options;
      const boxed =
        (to: Callable): Callable =>
        (...args) => {
          if (!isTemplate(args[0])) return to.apply(source, args);
          return to.call(source, (wrap(root, [])({ halt: true, signal: source.signal }) as Callable)(...args));
        };
      const byStream = STREAMS.filter((name) => name in pipe).map((name) => [name, boxed(pipe[name] as Callable)]);
      return Object.defineProperty(source, 'pipe', {
        value: Object.assign(boxed(pipe), Object.fromEntries(byStream)),
        configurable: true,
      });
    };

    return wrap(root, []);
  });
}
