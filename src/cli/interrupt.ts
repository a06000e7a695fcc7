// Ctrl-C. The first lets the devices stop in good order, and a second ends the process at once.

import { Script } from 'node:vm';

const interrupt = new AbortController();

/** Takes over Ctrl-C, which from now on fires the signal. */
export function catchInterrupt(): AbortSignal {
  process.once('SIGINT', () => interrupt.abort());
  return interrupt.signal;
}

/**
 * Runs work that never lets the event loop turn, such as reading a huge program, so that Ctrl-C
 * still stops it. It stops without running its `finally` blocks, so it must hold nothing to free.
 */
export function interruptibly<Result>(work: () => Result): Result {
  const key = Symbol.for('qsim.interruptibly');
  Object.assign(globalThis, { [key]: work });
  try {
    const script = new Script("globalThis[Symbol.for('qsim.interruptibly')]()");
    return script.runInThisContext({ breakOnSigint: true, displayErrors: false }) as Result;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_INTERRUPTED')
      interrupt.abort();
    throw error;
  } finally {
    Reflect.deleteProperty(globalThis, key);
  }
}
