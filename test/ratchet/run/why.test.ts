import { expect, test } from 'vitest';
import { slow } from '../../support/full-suite';
import { onMachine } from '../../support/machine';
import { folderWith, run } from '../../support/project';

const suiteWith = (checks) =>
  folderWith({
    'a.test.js': `const fs = require('fs'), os = require('os');\n${Object.entries(checks)
      .map(([name, check]) => `require('node:test')('${name}', () => { require('assert').ok(${check}); });`)
      .join('\n')}`,
  });

function why(project, machine, flags = [], command = ['node', '--test']) {
  const result = onMachine(project, ['why', '--format=json', ...flags, '--', ...command], machine);
  const answer = JSON.parse(result.stdout);
  const rows = answer.causes.map(
    ({ test, fails, facts }) => `${test?.name} ${fails} ${facts.map(({ kind, name }) => `${kind}:${name}`)}`,
  );
  return { ...result, ...answer, rows: rows.sort() };
}

test('it names a variable that breaks a test and a home file that another needs, and shows neither value', () => {
  const project = suiteWith({
    region: '!process.env.ACME_REGION',
    settings: "(fs.appendFileSync(os.homedir() + '/.bashrc', 'x'), fs.existsSync(os.homedir() + '/.config/acme/rc'))",
    adds: '1 + 1 === 2',
  });
  const result = why(project, { env: { ACME_REGION: 'sesame' }, home: { '.config/acme/rc': 'sesame', '.bashrc': '' } });
  expect([result.status, result.rows]).toEqual([
    1,
    ['region here variable:ACME_REGION', 'settings boxed home:.config/acme/rc'],
  ]);
  expect([result.output.includes('sesame'), result.home.read('.bashrc')]).toEqual([false, '']);
});

test("it finds what fails on other people's machines, and each command that it prints shows that", slow, () => {
  const project = suiteWith({
    day: "new Date('2020-01-02T00:30Z').getDate() === 2",
    number: "(1234.5).toLocaleString() === '1,234.5'",
    temp: 'fs.realpathSync(os.tmpdir()) === os.tmpdir()',
    path: "!__dirname.includes(' ')",
    mode: 'process.umask() === 0o22',
  });
  project.git('init', '--quiet');
  const { rows, causes } = why(project);
  expect(rows).toEqual([
    'day elsewhere timezone:TZ',
    'mode elsewhere umask:077',
    'number elsewhere locale:LANG',
    'path elsewhere path:space',
    'temp elsewhere temp:link',
  ]);
  for (const {
    command,
    test: { name },
  } of causes)
    expect(run('sh', ['-c', command], { cwd: project.root }).stdout).toMatch(new RegExp(`(?:not ok \\d+ -|✖) ${name}`));
});

test('a suite that depends on nothing takes four runs, and --max-runs gives what is known', () => {
  // This test's name has the paths of each run in it.
  const project = suiteWith({ "adds in ' + __dirname + os.tmpdir() + '": 'true' });
  const { status, stdout } = onMachine(project, ['why', '--', 'node', '--test'], { hasFence: false });
  expect([status, stdout]).toEqual([
    0,
    expect.stringMatching(/^No test depends on.*time zone is far east[^]*Not tried:\n.*root.*bubblewrap[^]*4 runs/),
  ]);
  expect(why(project, {}, ['--max-runs=2'])).toMatchObject({
    status: 2,
    runs: 2,
    untried: expect.arrayContaining([expect.stringContaining('its end')]),
  });
});

test(
  'a missing program is a cause, any other constant failure is broken, and an unknown runner goes by its exit code',
  slow,
  () => {
    const project = suiteWith({ tool: "!require('child_process').spawnSync('acme-tool').error" }).write({
      'b.test.js': 'process.exit(1);',
    });
    expect(why(project)).toMatchObject({
      rows: ['tool here program:acme-tool'],
      broken: [{ file: 'b.test.js', name: '' }],
    });
    expect(why(project, { umask: '077' }, [], ['sh', '-c', '[ $(umask) = 0022 ]']).rows).toEqual([
      'undefined here umask:077',
    ]);
  },
);

test.each([
  [['--', 'no-such-program'], 'no such program'],
  [['--timeout=1', '--', 'sleep', '60'], 'did not end in time'],
  [['--', 'node', '--test'], 'ran no test'],
])('%j is exit 2', (args, message) => {
  expect(onMachine(folderWith({}), ['why', ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
