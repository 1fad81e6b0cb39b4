import { realProcess } from '../../io';
import { cleanExecArgv } from '../exec-argv';
import {
  forNode,
  isObject,
  isPlainObject,
  withOptions,
  wrapLibrary,
  type Callable,
  type Options,
  type Spawning,
} from './wrapping';

const SPAWNERS = [
  'execa',
  'execaSync',
  'execaNode',
  'execaCommand',
  'execaCommandSync',
  '$',
  'safeExeca',
  'sync',
  'node',
  'command',
  'commandSync',
];

interface Spawner {
  run: Callable;
  /** Binds options, which is the only way to give any to a template. */
  bind(options: Options): Callable;
  /** What earlier bindings gave as `env`. It is kept here and not given to execa, so that the environment is built at each spawn. */
  envs: unknown[];
  /** The other options that they gave. */
  bound?: Options;
}

export function adapt<Library>(library: Library, box: Spawning): Library {
  const plain = (run: Callable, from?: Spawner): Spawner => ({
    envs: [],
    ...from,
    run,
    bind: (options) => run(options) as Callable,
  });

  const wrap = (spawner: Spawner): Callable => {
    const { run, bind, envs, bound = {} } = spawner;
    const boxed = (options: Options): Options => {
      const nodeOptions = bound.nodeOptions || options.nodeOptions ? undefined : cleanExecArgv();
      const meaning = (options.extendEnv ?? bound.extendEnv) === false ? 'exact' : 'merged';
      const all = [...envs, options.env].filter(Boolean);
      // With no `env` at all, Node itself reads the real one.
      const whole = all.length > 1 ? Object.assign({}, ...all) : (all[0] ?? realProcess.env);
      const given = meaning === 'exact' ? [whole] : all;
      return {
        ...options,
        ...(nodeOptions && { nodeOptions }),
        ...box.timeout({ ...bound, ...options }),
        env: forNode(box.reading(meaning).environment(...given)),
        extendEnv: false,
      };
    };
    const hermetic = (...args: unknown[]): unknown => {
      const [first] = args;
      if (isPlainObject(first)) {
        const { env, ...options } = first;
        return wrap(
          plain(bind(options), {
            ...spawner,
            envs: [...envs, env],
            bound: { ...bound, ...options },
          }),
        );
      }
      if (Array.isArray(first)) return withPipe(box.start(args, () => bind(boxed({}))(...args)));
      // safe-execa, which declares three parameters, takes options in third place only.
      if (run.length === 3 && !Array.isArray(args[1])) args.splice(1, args[1] == null ? 1 : 0, []);
      // `pipe` also takes a process that is running already.
      if (isObject(first) && !('href' in first) && !(first instanceof String)) return withPipe(run(...args));
      const rewritten = withOptions(args, boxed);
      return withPipe(box.start(args, () => run(...rewritten)));
    };
    // Before execa 9, `$.sync` takes no options: they go to `$`.
    const isScript = 's' in run || run.name === '$';
    const member = (key: string): Callable =>
      wrap({ ...spawner, run: pick(run, key), bind: (options) => pick(bind(options), key) });
    return new Proxy(run, {
      apply: (_target, _self, args) => hermetic(...args),
      get: (target, key) =>
        isScript && (key === 'sync' || key === 's') && key in target ? member(key) : Reflect.get(target, key),
    });
  };

  // A pipe's destination ignores the options of its source.
  const withPipe = (result: unknown): unknown => {
    if (isObject(result) && typeof result.pipe === 'function')
      result.pipe = wrap(plain(result.pipe.bind(result) as Callable));
    return result;
  };

  return wrapLibrary(library, 'wrapExeca', SPAWNERS, (spawner) => wrap(plain(spawner)));
}

function pick(owner: Callable, key: string): Callable {
  return Reflect.get(owner, key) as Callable;
}
