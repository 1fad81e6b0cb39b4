import { defaultBox } from '../default-box';
import { spawningIn } from '../spawning';
import type { Adapter } from '../types';
import type { Spawning } from './wrapping';

interface Implementation {
  adapt<Library>(library: Library, box: Spawning): Library;
}

export interface AdapterRow {
  /** A name under which the detector's catalogue knows the library. Undefined for the adapter that takes any. */
  library: string | undefined;
  /** The adapter for another box than the default one. */
  using(box: Spawning): Adapter;
}

const ROW = Symbol('row');

/** Makes the default box's adapter for a library. Its code is loaded when it is first used. */
export function adapter(library: string | undefined, load: () => Implementation): Adapter {
  const row: AdapterRow = {
    library,
    using: (box) => (module, options) => load().adapt(module, options?.env === 'exact' ? box.reading('exact') : box),
  };
  return Object.assign(row.using(spawningIn(defaultBox)), { [ROW]: row });
}

export function rowsOf(table: Record<string, Adapter>): (AdapterRow & { name: string })[] {
  return Object.entries(table).map(([name, each]) => ({ name, ...(Reflect.get(each, ROW) as AdapterRow) }));
}
