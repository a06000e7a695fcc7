#!/usr/bin/env node
import { EXIT_STATUS } from './failure.js';
import { outcomeOf } from './outcome.js';

// A reader that has seen enough, such as `head`, closes the pipe: that is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  process.stderr.write(`error: cannot write the result: ${error.message}\n`);
  process.exitCode = EXIT_STATUS.deviceFailed;
});
// With stderr gone, the exit status is the only report that is left.
process.stderr.on('error', () => undefined);

// The first interrupt lets the devices stop in good order; a second ends the process at once.
const interrupt = new AbortController();
process.once('SIGINT', () => interrupt.abort());

const { status, output, message } = await outcomeOf(process.argv.slice(2), interrupt.signal);
process.exitCode = status;
if (output !== undefined) process.stdout.write(`${output}\n`);
if (message !== undefined) process.stderr.write(`${message}\n`);
