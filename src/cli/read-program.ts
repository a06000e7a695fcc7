import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { addAbortSignal, type Readable } from 'node:stream';
import { ArgumentError, QsimError } from '../errors.js';
import { describeFileError } from '../platform/files.js';
import { joinedRanks } from '../platform/launcher.js';
import { checkProgramSize, decodeProgram } from '../qasm/decode.js';
import { assignmentsFlag } from './flags.js';
import { interruptibly } from './interrupt.js';
import { clearStatus, setStatus, statusWidth } from './terminal.js';

export const PARAM_FLAG = assignmentsFlag(
  "The value of one of the program's inputs, such as theta=pi/2",
);

/** So many characters take about half a second to read. */
const LONG_PROGRAM = 2 ** 21;

/**
 * The text of a file, or of stdin for `-`, and the name by which errors should call it. Ranks get
 * the stdin of rank 0, and check that their files are the same.
 */
export async function readProgram(
  path: string,
  signal: AbortSignal,
): Promise<{ file: string; text: string }> {
  const file = path === '-' ? '<stdin>' : path;
  const job = await joinedRanks();
  const text = path === '-' && job && job.rank > 0 ? '' : await readText(path, file, signal);
  if (job && path === '-') return { file, text: (await job.channel.gather(text))[0] };
  await job?.checkSame(`the text of ${file}`, text);
  return { file, text };
}

/** Runs `parse` on a program's text so that Ctrl-C stops it, and says so if it will take a while. */
export function parsing<Result>(text: string, parse: () => Result): Result {
  if (text.length > LONG_PROGRAM) setStatus('reading the program'.slice(0, statusWidth()));
  try {
    return interruptibly(parse);
  } finally {
    clearStatus();
  }
}

async function readText(path: string, file: string, signal: AbortSignal): Promise<string> {
  try {
    return decodeProgram(await readBytes(path, file, signal), file);
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof QsimError) throw error;
    throw new ArgumentError(`cannot read ${file}: ${describeFileError(error)}.`, { cause: error });
  }
}

async function readBytes(path: string, file: string, signal: AbortSignal): Promise<Buffer> {
  if (path === '-') return readStream(process.stdin, file, signal);
  const status = await stat(path);
  if (!status.isFile()) return readStream(createReadStream(path), file, signal);
  checkProgramSize(status.size, file);
  return readFile(path, { signal });
}

/** A pipe has no size to ask for, and may never end. */
async function readStream(stream: Readable, file: string, signal: AbortSignal): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of addAbortSignal(signal, stream) as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    checkProgramSize(bytes, file);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
