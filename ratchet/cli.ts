#!/usr/bin/env node
import { parseArgs } from 'node:util';
import { CommanderError } from 'commander';
import { errorCode, InputError, messageOf } from '../packages/errors';
import { complain, deliver } from './deliver';
import { failure } from './outcome';
import { createProgram } from './program';

// `ratchet list | head` closes the pipe early, which changes no verdict.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (errorCode(error) !== 'EPIPE') process.exitCode = 2;
  });
}

main().catch((error: unknown) => {
  complain(messageOf(error));
  process.exitCode = 2;
});

async function main(): Promise<void> {
  try {
    await createProgram().parseAsync();
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    process.exitCode = 2;
    const isExpected = error instanceof InputError || error instanceof CommanderError;
    const message = isExpected
      ? error.message
      : `This is a bug in spawn-ratchet. Please report it.\n${(error as Error).stack}`;
    // Commander has printed its own errors, but a program that asked for JSON gets JSON whatever went wrong.
    const { command, format, output } = requestedDelivery();
    if (format === 'json' && (command === 'list' || command === 'check'))
      deliver(command, failure(process.cwd(), message), { format, output });
    else if (!(error instanceof CommanderError)) complain(message);
  }
}

function requestedDelivery(): { command?: string; format: unknown; output?: string } {
  const { values, positionals } = parseArgs({
    options: { format: { type: 'string' }, output: { type: 'string' } },
    strict: false,
  });
  return {
    command: positionals[0],
    format: values.format,
    output: typeof values.output === 'string' ? values.output : undefined,
  };
}
