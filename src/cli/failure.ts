import { inspect } from 'node:util';
import { ProgramError } from '../circuit/site.js';
import { DeviceError, LimitError, OutOfMemoryError, QsimError } from '../errors.js';
import type { Output } from './stdout.js';

export const EXIT_STATUS = {
  bug: 1,
  badInput: 2,
  tooLarge: 3,
  deviceFailed: 4,
  interrupted: 130,
} as const;

/** A failure that came after the result, which is printed all the same. */
export class LateFailure extends Error {
  constructor(
    readonly output: Output,
    cause: unknown,
  ) {
    super('a command failed after it had its result', { cause });
  }
}

/** The text for stderr and the exit status that an error calls for. */
export function describeFailure(error: unknown): { message: string; status: number } {
  if (!(error instanceof QsimError)) {
    const message = `error: this is a bug in qsim; please report it.\n${inspect(error)}`;
    return { message, status: EXIT_STATUS.bug };
  }
  const message = error instanceof ProgramError ? error.message : `error: ${error.message}`;
  if (error instanceof OutOfMemoryError || error instanceof LimitError) {
    return { message, status: EXIT_STATUS.tooLarge };
  }
  const status = error instanceof DeviceError ? EXIT_STATUS.deviceFailed : EXIT_STATUS.badInput;
  return { message, status };
}
