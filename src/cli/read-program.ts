import { readFile } from 'node:fs/promises';
import { addAbortSignal } from 'node:stream';
import { ArgumentError } from '../errors.js';

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder, not a file',
  EACCES: 'permission is denied',
};

/** The text of a file, or of stdin for `-`, and the name by which errors should call it. */
export async function readProgram(
  path: string,
  signal: AbortSignal,
): Promise<{ file: string; text: string }> {
  const file = path === '-' ? '<stdin>' : path;
  try {
    const bytes = path === '-' ? await readStandardInput(signal) : await readFile(path, { signal });
    return { file, text: bytes.toString('utf8') };
  } catch (error) {
    signal.throwIfAborted();
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new ArgumentError(`cannot read ${file}: ${CAUSES[code] ?? message}.`, { cause: error });
  }
}

async function readStandardInput(signal: AbortSignal): Promise<Buffer> {
  return Buffer.concat((await addAbortSignal(signal, process.stdin).toArray()) as Buffer[]);
}
