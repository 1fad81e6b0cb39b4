import type { BoxState } from '../box-state';
import type { EnvMeaning } from '../child-environment';

/** What an adapter needs from a box. */
export interface Spawning {
  state(): BoxState;
  /** The same box, for calls whose `env` has another meaning. */
  reading(meaning: EnvMeaning): Spawning;
  meaning: EnvMeaning;
  /** A child's whole environment, from what a call, and any bound options before it, gave as `env`. */
  environment(...envs: unknown[]): Record<string, string>;
  /** The policy's timeout as an option, unless the call has one of its own. */
  timeout(options: Options): { timeout?: number };
  /**
   * Refuses a denied program, runs a call, and tracks the child. `command` is the call's arguments. With
   * `timerOptions`, the box itself ends the child after the policy's timeout, unless those options have one.
   * 'sync' says that the call leaves no child to track.
   */
  start<Result>(command: readonly unknown[], run: () => Result, timerOptions?: Options | 'sync'): Result;
}

export type Options = Record<string, unknown>;
export type Callable = (...args: unknown[]) => unknown;

export function isObject(value: unknown): value is Options {
  return (typeof value === 'object' && value !== null) || typeof value === 'function';
}

/** Also true for one from another realm, such as Jest's sandbox. */
export function isPlainObject(value: unknown): value is Options {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function isTemplate(value: unknown): boolean {
  return Array.isArray(value) && 'raw' in value;
}

/** Rewrites the options at one position of an argument list, adding them where they are missing. */
export function withOptionsAt(args: unknown[], position: number, rewrite: (options: Options) => Options): unknown[] {
  const given = args[position];
  const before = Array.from({ length: position }, (_, index) => args[index]);
  if (typeof given === 'function') return [...before, rewrite({}), ...args.slice(position)];
  return [...before, rewrite({ ...(given as Options | undefined) }), ...args.slice(position + 1)];
}

/** For `(file, args?, options?, callback?)`. */
export function withOptions(args: unknown[], rewrite: (options: Options) => Options): unknown[] {
  const position = Array.isArray(args[1]) || (args[1] == null && args.length > 2) ? 2 : 1;
  const given = args[position];
  // Node's error for this. Passing the call on could let a lenient library spawn without the box.
  if (given != null && (!isObject(given) || Array.isArray(given))) {
    throw Object.assign(
      new TypeError(`The "${position === 1 ? 'args' : 'options'}" argument must be of type object.`),
      { code: 'ERR_INVALID_ARG_TYPE' },
    );
  }
  return withOptionsAt(args, position, rewrite);
}

/**
 * A view of a module or function in which the named members are wrapped. The original is never changed: other code
 * shares it, and an ES module cannot be.
 */
export function wrapLibrary<Library>(
  library: Library,
  adapter: string,
  spawners: readonly string[],
  wrap: (spawner: Callable, name?: string) => Callable,
): Library {
  const names = new Set([...spawners, 'default']);
  if (typeof library !== 'function' && !(isObject(library) && [...names].some((name) => isObject(library[name])))) {
    throw new TypeError(
      `${adapter} was given something that does not spawn. Pass the library's module, or one of its functions. Await a dynamic import first.`,
    );
  }
  const view = (original: Options, name?: string): unknown => {
    const self = typeof original === 'function' ? wrap(original as Callable, name) : original;
    const members = new Map<unknown, unknown>();
    const get = (_target: unknown, key: string | symbol): unknown => {
      const member = Reflect.get(self, key) as unknown;
      // A wrapper that brings members of its own has wrapped them itself.
      if (typeof key !== 'string' || !names.has(key) || !isObject(member) || member !== original[key]) return member;
      if (!members.has(member)) members.set(member, view(member, key));
      return members.get(member);
    };
    if (typeof self === 'function') return new Proxy(self, { get });
    // The target is empty because a proxy may not hide the read-only properties of its target.
    return new Proxy(
      {},
      {
        get,
        has: (_target, key) => key in original,
        set: (_target, key, value) => Reflect.set(original, key, value),
        ownKeys: () => Reflect.ownKeys(original),
        getOwnPropertyDescriptor: (target, key) => {
          const descriptor = Reflect.getOwnPropertyDescriptor(original, key);
          return (
            descriptor && {
              value: get(target, key),
              enumerable: descriptor.enumerable,
              configurable: true,
              writable: true,
            }
          );
        },
      },
    );
  };
  return view(library as Options) as Library;
}

/** A spawning function, or class, that rewrites its arguments and starts its child in a box. */
export function spawningThrough(
  box: Spawning,
  original: Callable,
  rewrite: (args: unknown[]) => unknown[],
  { after = (result: unknown): unknown => result, hasOwnTimer = false } = {},
): Callable {
  const start = (args: unknown[], run: (args: unknown[]) => unknown): unknown => {
    const rewritten = rewrite(args);
    const timerOptions = hasOwnTimer ? rewritten.findLast(isPlainObject) : undefined;
    return after(box.start(args, () => run(rewritten), timerOptions));
  };
  return new Proxy(original, {
    apply: (target, self, args) => start(args, (rewritten) => Reflect.apply(target, self, rewritten)),
    construct: (target, args, subclass) =>
      start(args, (rewritten) => Reflect.construct(target, rewritten, subclass)) as object,
  });
}

/** Node gives a child its own NODE_V8_COVERAGE, unless `env` has that key. */
export function forNode(env: Record<string, string>): Record<string, string | undefined> {
  return process.env.NODE_V8_COVERAGE ? { NODE_V8_COVERAGE: undefined, ...env } : env;
}
