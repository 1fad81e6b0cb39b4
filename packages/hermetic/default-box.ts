import { shared } from './builtins';
import type { Enclosure } from './enclosure';
import type { Policy } from './types';

/** The box that the setup entry put this worker in. It is the default box, even after Jest resets its modules. */
export const worker = shared<{ enclosure?: Enclosure; leave?: () => void }>('worker', () => ({}));

let made: Enclosure | undefined;

// Loaded with the first box: a test file that imports the builder may never spawn.
export function enclose(policy: Policy): Enclosure {
  return (require('./enclosure') as { Enclosure: typeof Enclosure }).Enclosure.create(policy);
}

/** Made on first use, and again after it was disposed. */
export function defaultEnclosure(): Enclosure {
  return worker.enclosure ?? (made?.isOpen ? made : (made = enclose({})));
}

export function defaultEnclosureIfMade(): Enclosure | undefined {
  return worker.enclosure ?? made;
}
