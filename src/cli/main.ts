#!/usr/bin/env node
import { dispatch } from './commands.js';
import { EXIT_STATUS, describeFailure } from './failure.js';

function fail({ message, status }: { message: string; status: number }): void {
  process.stderr.write(`${message}\n`);
  process.exitCode = status;
}

// A reader that has seen enough, such as `head`, closes the pipe: that is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  const message = `error: cannot write the result: ${error.message}`;
  fail({ message, status: EXIT_STATUS.deviceFailed });
});
// With stderr gone, the exit status is the only report that is left.
process.stderr.on('error', () => undefined);

// The first interrupt lets the devices stop in good order; a second ends the process at once.
const interrupt = new AbortController();
process.once('SIGINT', () => interrupt.abort());

try {
  const output = await dispatch(process.argv.slice(2), interrupt.signal);
  process.stdout.write(`${output}\n`);
} catch (error) {
  const interrupted = { message: 'interrupted', status: EXIT_STATUS.interrupted };
  fail(interrupt.signal.aborted ? interrupted : describeFailure(error));
}
