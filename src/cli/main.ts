#!/usr/bin/env node
import { EXIT_STATUS } from './failure.js';
import { catchInterrupt } from './interrupt.js';
import { outcomeOf } from './outcome.js';
import { tell } from './terminal.js';

// A reader that has seen enough, such as `head`, closes the pipe: that is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  tell(`error: cannot write the result: ${error.message}`);
  process.exitCode = EXIT_STATUS.deviceFailed;
});
// With stderr gone, the exit status is the only report that is left.
process.stderr.on('error', () => undefined);

const { status, output, message } = await outcomeOf(process.argv.slice(2), catchInterrupt());
process.exitCode = status;
if (output !== undefined) process.stdout.write(`${output}\n`);
if (message !== undefined) tell(message);
