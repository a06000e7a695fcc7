import { fstatSync, writeFileSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { DeviceError } from '../errors.js';
import { describeFileError } from '../platform/files.js';

/** Text for stdout, whole or in pieces, without its last line break. */
export type Printout = Iterable<string>;

/** Not even a line break, for a command that writes to stdout by itself. */
export const NOTHING: Printout = [];

const CHARACTERS_AT_ONCE = 2 ** 20;

/** Writes all of `output`, or rejects. A reader that has seen enough, such as `head`, is no failure. */
export async function print(output: Printout, signal: AbortSignal): Promise<void> {
  if (output === NOTHING) return;
  try {
    let text = '';
    for (const piece of typeof output === 'string' ? [output] : output) {
      if ((text += piece).length < CHARACTERS_AT_ONCE) continue;
      await write(text);
      text = '';
      await setImmediate();
      signal.throwIfAborted();
    }
    await write(`${text}\n`);
  } catch (cause) {
    if (!(cause instanceof Error && 'syscall' in cause)) throw cause;
    if ((cause as NodeJS.ErrnoException).code === 'EPIPE') return;
    throw new DeviceError(`cannot write the result: ${describeFileError(cause)}.`, { cause });
  }
}

async function write(text: string): Promise<void> {
  // On a file, Node's stdout takes a write that a full disk cut short for a whole one.
  if (fstatSync(1).isFile()) return writeFileSync(1, text);
  if (process.stdout.listenerCount('error') === 0) process.stdout.on('error', () => undefined);
  await new Promise<void>((resolve, reject) => {
    process.stdout.write(text, (error) => (error ? reject(error) : resolve()));
  });
}
