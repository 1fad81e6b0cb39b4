#!/usr/bin/env node
import nodeModule from 'node:module';
import { errorCode } from '../packages/io';
import { main } from './main';

// From Node 22.8, this saves compiling the parser and the commands in every run.
(nodeModule as { enableCompileCache?: () => void }).enableCompileCache?.();

const { argv, env, stdout, stderr } = process;

// `ratchet list | head` closes the pipe early, which changes no verdict.
for (const stream of [stdout, stderr]) {
  stream.on('error', (error) => {
    if (errorCode(error) !== 'EPIPE') process.exitCode = 2;
  });
}

void main(argv.slice(2), { cwd: '.', env, stdout, stderr }).then((exitCode) => (process.exitCode ??= exitCode));
