import type { Runner } from './runner';

/** Bun keeps the environment that it started with, so no setup file can box it, and it cannot be traced. */
export const bun: Runner = {
  name: 'Bun',
  command: /\bbun test\b/,
  configs: { names: /^bunfig\.toml$/, preloadKeys: ['preload'] },
  setup: { isOptional: true },
  sharesProcess: true,
};
