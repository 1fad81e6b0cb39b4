import { SETUP_ENTRY, type Runner } from './runner';

interface Spec {
  /** Jasmine gives it from version 5. */
  filename?: string;
  fullName: string;
  status: string;
  failedExpectations: unknown[];
}

interface Jasmine {
  specFiles: string[];
  env: { addReporter(reporter: { specDone(spec: Spec): void }): void };
  loadSpecs(): unknown;
}

export const jasmine: Runner = {
  name: 'Jasmine',
  command: /(?:^|[\s;&|(])jasmine(?:\s|$)/,
  version: { of: 'jasmine', oldest: 3 },
  packages: /^jasmine(?:-core)?$/,
  configs: { names: /^jasmine\.(?:json|[cm]?js)$/, flags: ['--config'], preloadKeys: ['requires', 'helpers'] },
  setup: {
    advice: `run jasmine --require=${SETUP_ENTRY}`,
    // Its config lies in spec/support, and may not exist. A script is always there.
    inScript: (line) => line.replace(/(?<=(?:^|[\s;&|(])jasmine)(?=\s|$)/g, ` --require=${SETUP_ENTRY}`),
  },
  sharesProcess: true,
  watch: (watcher) =>
    watcher.onLoad<{ prototype: Jasmine }>(/[\\/]jasmine[\\/]lib[\\/]jasmine\.js$/, ({ prototype }) => {
      const { loadSpecs } = prototype;
      prototype.loadSpecs = function (this: Jasmine) {
        this.specFiles = this.specFiles.filter((file) => watcher.onlyFiles?.includes(file) ?? true);
        for (const file of this.specFiles) watcher.fileStarts(file, true);
        this.env.addReporter({
          specDone({ filename: file, fullName, status, failedExpectations: [error] }) {
            const outcome = status === 'passed' || status === 'failed' ? status : 'skipped';
            if (file) watcher.testEnds({ file, titles: [fullName], status: outcome, error });
          },
        });
        return loadSpecs.call(this);
      };
    }),
};
