#!/usr/bin/env node
import { catchInterrupt } from './interrupt.js';
import { failureOf, outcomeOf } from './outcome.js';
import { print } from './stdout.js';
import { tell } from './terminal.js';

// With stderr gone, the exit status is the only report that is left.
process.stderr.on('error', () => undefined);

const signal = catchInterrupt();
// No top-level await: the parts of the bundle that load later import this one, and would wait for it.
void outcomeOf(process.argv.slice(2), signal).then(async (outcome) => {
  try {
    if (outcome.output !== undefined) await print(outcome.output, signal);
  } catch (error) {
    outcome = failureOf(error, signal);
  }
  process.exitCode = outcome.status;
  if (outcome.message !== undefined) tell(outcome.message);
});
