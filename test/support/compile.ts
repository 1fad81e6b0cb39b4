import { createRequire } from 'node:module';

const { compile } = createRequire(import.meta.url)('../../scripts/compile.js');

export default function setup(project) {
  compile();
  project.onTestsRerun(compile);
}
