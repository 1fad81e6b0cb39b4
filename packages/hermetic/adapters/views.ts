// Sends the calls of a library's functions, and of the objects that they return, through one function.
import { isObject, isPlainObject, type Callable, type Options } from './wrapping';

/** Makes one call. `run` is the library's own work, and `args` may be changed before it is called. */
export type Through = (original: Callable, args: unknown[], run: (args: unknown[]) => unknown) => unknown;

/** The classes of the language and of Node, whose methods start nothing. */
const BUILT_IN =
  /^(?:Object|Function|Array|String|Promise|Error|Map|Set|Date|URL|Buffer|\w+Array|EventEmitter|ChildProcess|Stream|Readable|Writable|Duplex|Socket)$/;

const originals = new WeakMap<object, object>();
const viewed = new WeakSet<object>();
const adopted = new WeakSet<object>();

/** A module, function or class, with each member looked up when it is used. The original is not changed. */
export function viewOf(original: object, through: Through): object {
  const members = new Map<unknown, unknown>();
  const get = (_target: unknown, key: string | symbol): unknown => {
    const member: unknown = Reflect.get(original, key);
    if (!maySpawn(member) || key === 'prototype' || key in Function.prototype) return member;
    if (!members.has(member)) members.set(member, viewOf(member, through));
    return members.get(member);
  };
  // The target is a stand-in, because a proxy may not hide the read-only properties of its target.
  const view: object = new Proxy(typeof original === 'function' ? function (): void {}.bind(null) : {}, {
    get,
    has: (_target, key) => key in original,
    set: (_target, key, value) => Reflect.set(original, key, value),
    defineProperty: (_target, key, descriptor) => Reflect.defineProperty(original, key, descriptor),
    deleteProperty: (_target, key) => Reflect.deleteProperty(original, key),
    getPrototypeOf: () => Reflect.getPrototypeOf(original),
    ownKeys: () => Reflect.ownKeys(original),
    getOwnPropertyDescriptor: (target, key) => {
      const { enumerable } = Reflect.getOwnPropertyDescriptor(original, key) ?? {};
      if (enumerable === undefined) return undefined;
      return { value: get(target, key), enumerable, configurable: true, writable: true };
    },
    apply: (_target, self, args) =>
      call(original as Callable, args, (given) =>
        Reflect.apply(original as Callable, originals.get(self) ?? self, given),
      ),
    construct: (_target, args, subclass) =>
      call(original as Callable, args, (given) =>
        Reflect.construct(original as Callable, given, subclass === view ? (original as Callable) : subclass),
      ) as object,
  });
  const call: Through = (...given) => followed(through(...given), through);
  originals.set(view, original);
  viewed.add(original);
  return view;
}

/** A call's result, such as a client or a running command, may start more processes when it is used. */
function followed(result: unknown, through: Through): unknown {
  if (typeof result === 'function') return originals.has(result) ? result : viewOf(result, through);
  if (!isObject(result)) return result;
  const isBarePromise = result.constructor?.name === 'Promise' && Object.getOwnPropertyNames(result).length === 0;
  if (isBarePromise) return (result as unknown as Promise<unknown>).then((value) => followed(value, through));
  // A method may return the module itself, which other code shares.
  if (viewed.has(result)) return viewOf(result, through);
  const isData = isPlainObject(result) && !maySpawn(result);
  if (!isData && !adopted.has(result) && !originals.has(result)) adopt(result, through);
  return result;
}

/** In place, because libraries know their own objects by identity and by private fields, which a proxy does not have. */
function adopt(object: object, through: Through): void {
  adopted.add(object);
  const seen = new Set<string>(['constructor']);
  for (let owner = object; owner === object || !isBuiltIn(owner); owner = Object.getPrototypeOf(owner) as object) {
    const names = owner === object && isIndexed(object) ? [] : Object.getOwnPropertyNames(owner);
    for (const name of names.filter((each) => !seen.has(each))) {
      seen.add(name);
      const descriptor = Reflect.getOwnPropertyDescriptor(owner, name) ?? {};
      const { value, get, enumerable } = descriptor as { value?: unknown; get?: Callable; enumerable?: boolean };
      const inBox = (member: unknown): unknown => (typeof member === 'function' ? viewOf(member, through) : member);
      const shown = { enumerable: owner === object && enumerable, configurable: true };
      if (typeof value === 'function')
        Reflect.defineProperty(object, name, { ...descriptor, ...shown, value: inBox(value) });
      else if (get)
        Reflect.defineProperty(object, name, { ...descriptor, ...shown, get: () => inBox(get.call(object)) });
    }
  }
}

/** Listing the names of a buffer would take as long as its content is large. */
function isIndexed(object: object): boolean {
  return Array.isArray(object) || ArrayBuffer.isView(object);
}

function isBuiltIn(prototype: object | null): boolean {
  return prototype === null || BUILT_IN.test((prototype.constructor as Callable | undefined)?.name ?? 'Object');
}

/** A function other than a class of errors, which callers compare by identity, or an object that groups functions. */
function maySpawn(member: unknown): member is Options {
  if (typeof member === 'function') return !/Error$/.test(member.name);
  const isFunction = (key: string): boolean =>
    typeof Reflect.getOwnPropertyDescriptor(member as object, key)?.value === 'function';
  return isPlainObject(member) && Object.keys(member).some(isFunction);
}
