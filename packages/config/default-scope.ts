const HELPER = '(?:utils?|helpers?|support|setup|harness|rig|kit|lib|fixtures)';

const TEST_FOLDER = new RegExp(
  '(?:^|/)(?:' +
    [
      '__(?:tests?|specs?|mocks|e2e)__',
      '(?:[^/]+[-_.])?(?:tests|e2e)',
      '(?:unit|integration|e2e|smoke|system|acceptance|functional|browser|node)[-_.]?(?:tests?|specs?)',
      'test|specs?|testing|evals|cypress',
      '(?:tests?|e2e)[-_](?:unit|integration|e2e|smoke)',
      `(?:[^/]+[-_.])?(?:test(?:ing)?|e2e)[-_.]?${HELPER}`,
    ].join('|') +
    ')/',
  'i',
);

const TEST_FILE = new RegExp(
  '(?:' +
    [
      '[._](?:test|spec)',
      '\\.(?:tests|e2e|e2e-spec|int-spec|eval|cy)',
      '(?:^|/)tests?',
      `(?:^|[-_./])(?:test(?:ing)?|spec|e2e)[-_.]?${HELPER}`,
      '(?:^|/)(?:(?:vitest|jest|mocha|playwright)[-_.]?(?:global[-_.]?)?|global[-_.]?)(?:setup|teardown)[^/]*',
      '(?:^|/)setup[-_.]?(?:tests?|jest|vitest)',
    ].join('|') +
    ')\\.[^./]+$',
  'i',
);

// Node's runner takes a-test.js for a test, but under scripts/ it is a script such as run-test.js.
const HYPHENATED_TEST = /-(?:test|spec)\.[^./]+$/;
const SCRIPT_FOLDER = /(?:^|\/)(?:scripts?|tools?|tasks|bin|\.github)\//;

const FIXTURE_FOLDER = /^(?:__\w*(?:fixture|snapshot)s?__|[._]?(?:tests?[-_.]?)?fixtures?|test[-_]?data|snapshots)$/i;

/** Tests and their helpers, by suffix and by folder. */
export function isTestPath(path: string): boolean {
  return TEST_FOLDER.test(path) || TEST_FILE.test(path) || (HYPHENATED_TEST.test(path) && !SCRIPT_FOLDER.test(path));
}

/** The folders on a path that hold inputs to tests, not tests. */
export function fixtureFoldersOn(path: string): string[] {
  const folders = path.split('/').slice(0, -1);
  // A top-level fixtures/ is often a workspace of sample projects, each with real tests of its own.
  const isSampleProjectTest =
    folders[0] === 'fixtures' && folders.length > 2 && isTestPath(path.split('/').slice(2).join('/'));
  return folders.slice(isSampleProjectTest ? 1 : 0).filter((folder) => FIXTURE_FOLDER.test(folder));
}
