/** The base of every error that qsim throws on purpose. `code` is stable across releases. */
export abstract class QsimError extends Error {
  abstract readonly code: string;
  /** Each class spells it out, since a minifier renames classes. */
  abstract override readonly name: string;
}

/** An argument, option or file that qsim cannot use. */
export class ArgumentError extends QsimError {
  readonly name: string = 'ArgumentError';
  readonly code = 'QSIM_BAD_ARGUMENT';
}

/** The state needs more memory than there is. */
export class OutOfMemoryError extends QsimError {
  readonly name: string = 'OutOfMemoryError';
  readonly code = 'QSIM_OUT_OF_MEMORY';
}

/** The request is past one of the limits that the manual states. */
export class LimitError extends QsimError {
  readonly name: string = 'LimitError';
  readonly code = 'QSIM_LIMIT';
}

/** A device failed, or the native addon could not be loaded. */
export class DeviceError extends QsimError {
  readonly name: string = 'DeviceError';
  readonly code = 'QSIM_DEVICE';
}

/** A state was used after `dispose`. */
export class DisposedError extends QsimError {
  readonly name: string = 'DisposedError';
  readonly code = 'QSIM_DISPOSED';
}

/** Makes an error about the input say which part of it is meant. One that starts with a place keeps that first. */
export function about(part: string, error: unknown): unknown {
  if (!(error instanceof QsimError) || error instanceof DeviceError) return error;
  const { message } = error;
  error.message = 'line' in error ? `${message}\n  This is about ${part}.` : `${part}: ${message}`;
  error.stack = error.stack?.replace(message, () => error.message);
  return error;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
