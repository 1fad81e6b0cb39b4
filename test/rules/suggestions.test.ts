import { RuleTester } from '@typescript-eslint/rule-tester';
import { afterAll, describe, it } from 'vitest';
import ratchet from '../../rules';

Object.assign(RuleTester, { afterAll, describe, it });

const filename = 'test/suggested.test.ts';
const code =
  "import { exec } from 'node:child_process';\nprocess.env.A = '1';\nexec('a', { env: { ...process.env, B: '1' } });";
const output = "import { exec } from 'spawn-ratchet/hermetic';\nprocess.env.A = '1';\nexec('a', { env: { B: '1' } });";

new RuleTester().run('no-raw-spawn', ratchet.rules['no-raw-spawn'], {
  valid: [{ filename, code: output }],
  invalid: [
    {
      name: 'the codemod is a suggestion, not a fix',
      filename,
      code,
      output: null,
      errors: [
        {
          ...{ messageId: 'rawSpawn', line: 3, column: 1, endLine: 3, endColumn: 47 },
          suggestions: [{ messageId: 'migrate', data: { warning: ' The children will no longer see A.' }, output }],
        },
      ],
    },
    {
      name: 'there is none where it is unsafe',
      filename,
      code: "import { exec } from 'node:child_process';\nsend(String(() => exec('a')));",
      errors: [{ messageId: 'rawSpawn', suggestions: null }],
    },
  ],
});
