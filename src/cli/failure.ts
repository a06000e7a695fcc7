import { inspect } from 'node:util';
import { ProgramError } from '../circuit/site.js';
import { DeviceError, LimitError, OutOfMemoryError, QsimError } from '../errors.js';
import { PLACEMENT_OPTION_NAMES } from '../placement/options.js';
import type { Printout } from './stdout.js';

export const EXIT_STATUS = {
  bug: 1,
  badInput: 2,
  tooLarge: 3,
  deviceFailed: 4,
  interrupted: 130,
} as const;

/** What a process is to print, and how it is to exit. */
export interface CommandOutcome {
  readonly status: number;
  /** For stdout. */
  readonly output?: Printout;
  /** For stderr. */
  readonly message?: string;
  /** Whether it failed only because another rank did. */
  readonly isConsequence?: boolean;
}

/** A failure that came after the result, which is printed all the same. */
export class LateFailure extends Error {
  constructor(
    readonly output: Printout,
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
  const message = withFlags(
    error instanceof ProgramError ? error.message : `error: ${error.message}`,
  );
  if (error instanceof OutOfMemoryError || error instanceof LimitError) {
    return { message, status: EXIT_STATUS.tooLarge };
  }
  const status = error instanceof DeviceError ? EXIT_STATUS.deviceFailed : EXIT_STATUS.badInput;
  return { message, status };
}

const OPTIONS = [
  ...PLACEMENT_OPTION_NAMES,
  'observable',
  'method',
  'probabilities',
  'densityMatrix',
  'maxGates',
  'maxQubits',
];
const OPTION = new RegExp(`\`(${OPTIONS.join('|')})(?:: ([^\`]+))?\``, 'g');

/** The library's messages name options, as in `precision: 'f32'`. This names their flags instead. */
export function withFlags(message: string): string {
  return message
    .replace(/`params: \{ '?([^'\s]+)'?: VALUE \}`/g, '--param $1=VALUE')
    .replace(OPTION, (_, name: string, value = '') =>
      `--${name.replace(/[A-Z]/, '-$&').toLowerCase()} ${String(value).replace(/['[\] ]/g, '')}`.trim(),
    );
}
