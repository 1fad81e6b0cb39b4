import { SETUP_ENTRY, type Runner } from './runner';

export const jasmine: Runner = {
  name: 'Jasmine',
  command: /(?:^|[\s;&|(])jasmine(?:\s|$)/,
  packages: /^jasmine(?:-core)?$/,
  configs: { names: /^jasmine\.(?:json|[cm]?js)$/, flags: ['--config'], preloadKeys: ['requires', 'helpers'] },
  setup: {
    advice: `run jasmine --require=${SETUP_ENTRY}`,
    // Its config lies in spec/support, and may not exist. A script is always there.
    inScript: (line) => line.replace(/(?<=(?:^|[\s;&|(])jasmine)(?=\s|$)/g, ` --require=${SETUP_ENTRY}`),
  },
  sharesProcess: true,
};
