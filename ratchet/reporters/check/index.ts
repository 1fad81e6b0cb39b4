import type { Reporter } from './reporter';

/** The one table of formats for `check`. Each is loaded when it is asked for. */
export const REPORTERS = {
  text: () => (require('./text') as typeof import('./text')).checkText,
  json: () => (require('./json') as typeof import('./json')).json,
  github: () => (require('./github') as typeof import('./github')).github,
  sarif: () => (require('./sarif') as typeof import('./sarif')).sarif,
  gitlab: () => (require('./gitlab') as typeof import('./gitlab')).gitlab,
} satisfies Record<string, () => Reporter>;

export function isFormat(name: string): name is keyof typeof REPORTERS {
  return Object.hasOwn(REPORTERS, name);
}
