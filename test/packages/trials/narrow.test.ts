import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CauseSearch, narrow } from '../../../packages/trials';

const SEEDED = { seed: 26, numRuns: 200 };
const upTo = (length) => Array.from({ length }, (_, at) => at);

test('it finds one cause or several that act together, in a few runs for each', async () => {
  const puzzle = fc
    .integer({ min: 1, max: 300 })
    .chain((length) =>
      fc.tuple(
        fc.constant(upTo(length)),
        fc.subarray(upTo(length), { minLength: 1, maxLength: Math.min(3, length) }),
        fc.array(fc.nat(length), { maxLength: 2 }),
      ),
    );
  await fc.assert(
    fc.asyncProperty(puzzle, async ([items, cause, likely]) => {
      let runs = 0;
      const shows = async (some) => ++runs > 0 && cause.every((each) => some.includes(each));
      expect(await narrow(items, shows, likely)).toEqual(cause);
      expect(runs).toBeLessThanOrEqual(cause.length * (Math.ceil(Math.log2(items.length)) + 4));
    }),
    SEEDED,
  );
});

test('where nothing shows the difference, it says so', async () => {
  expect(await narrow(upTo(50), async () => false)).toBe(undefined);
});

/** A suite of tests that each fail under some variables, or in every second run. */
function searchAmong(causes) {
  const thisMachine = upTo(40).map((at) => ({ kind: 'variable', name: `V${at}`, when: `V${at}` }));
  const timesRun = causes.map(() => 0);
  const trials = {
    ...{ runs: 0, thisMachine, hasNamespaces: false },
    async run({ facts, files }) {
      trials.runs++;
      const tests = causes.flatMap((cause, at) => {
        if (files && !files.includes(`${at}.js`)) return [];
        const fails = cause === 'flaky' ? timesRun[at]++ % 2 : cause.every((each) => facts.includes(thisMachine[each]));
        return [[`${at}.js\0a`, { file: `${at}.js`, name: 'a', status: fails ? 'failed' : 'passed' }]];
      });
      return { tests: new Map(tests), exitCode: 0, records: { counted: [] }, homeFilesRead: [] };
    },
  };
  return new CauseSearch(trials, '/nowhere').findAll();
}

test('each test gets its own cause, and a flake gets none', async () => {
  const cause = fc.oneof(fc.constant('flaky'), fc.subarray(upTo(40), { minLength: 1, maxLength: 2 }));
  await fc.assert(
    fc.asyncProperty(fc.array(cause, { minLength: 1, maxLength: 4 }), async (causes) => {
      const found = await searchAmong(causes);
      const answerFor = (file) =>
        found.flaky.some((each) => each.file === file)
          ? 'flaky'
          : found.causes.find((each) => each.test.file === file)?.facts.map(({ name }) => Number(name.slice(1)));
      expect(causes.map((_, at) => answerFor(`${at}.js`))).toEqual(causes);
    }),
    SEEDED,
  );
});
