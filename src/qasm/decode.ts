// Turns the bytes of a program, however its editor saved them, into text.

import { isUtf8 } from 'node:buffer';
import { errorAt, type ProgramError } from '../circuit/site.js';
import { LimitError } from '../errors.js';

/** The largest file, in bytes, that is read as a program. */
export const MAX_PROGRAM_BYTES = 256 * 2 ** 20;

/** How much of a file without a byte-order mark is searched for signs of UTF-16. */
const SNIFFED_BYTES = 65_536;

/** Throws if a file that has at least this many bytes is past the limit. */
export function checkProgramSize(bytes: number, file: string): void {
  if (bytes <= MAX_PROGRAM_BYTES) return;
  throw new LimitError(
    `${file} is past the limit of ${MAX_PROGRAM_BYTES / 2 ** 20} MiB for a program.\n` +
      '  Write what repeats as a gate definition or a loop, or build a Circuit with the library.',
  );
}

/**
 * The text of a program in UTF-8, UTF-16 or Latin-1, without its byte-order mark.
 *
 * @throws ProgramError for a file that is not text.
 * @throws LimitError for one that is past `MAX_PROGRAM_BYTES`.
 */
export function decodeProgram(bytes: Uint8Array, file: string): string {
  checkProgramSize(bytes.length, file);
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const wide = utf16Encoding(buffer);
  // Nothing after a zero byte is decoded, so that a large binary file is refused quickly.
  const head = buffer.subarray(0, buffer.indexOf(0) + 1 || undefined);
  const marked = wide ? new TextDecoder(wide).decode(buffer) : decodeBytes(head);
  const text = marked.startsWith('\uFEFF') ? marked.slice(1) : marked;
  if (text.includes('\0')) throw notText(buffer, text.slice(0, text.indexOf('\0')), file);
  return text;
}

/** Without a mark, UTF-16 shows by the zero byte that goes with each ASCII character. */
function utf16Encoding(bytes: Buffer): 'utf-16le' | 'utf-16be' | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  const start = bytes.subarray(0, SNIFFED_BYTES);
  if (!start.includes(0)) return undefined;
  const zeros = [0, 0];
  start.forEach((byte, at) => (zeros[at % 2] += byte === 0 ? 1 : 0));
  if (Math.max(...zeros) < start.length / 16) return undefined;
  return zeros[1] > zeros[0] ? 'utf-16le' : 'utf-16be';
}

/** UTF-8 wherever it is valid, since a comment may have been pasted in from a Latin-1 file. */
function decodeBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString('utf8');
  const western = new TextDecoder('windows-1252');
  return bytes.toString('latin1').replace(/[\x80-\xff]+/g, (run) => {
    const part = Buffer.from(run, 'latin1');
    // Some releases of Node lose Windows' curly quotes and dashes unless they stream.
    return isUtf8(part) ? part.toString('utf8') : western.decode(part, { stream: true });
  });
}

/** Files that are given by mistake, by their first bytes. */
const KNOWN_FORMATS = [
  ['\x1f\x8b', 'is compressed with gzip; unpack it first'],
  ['PK\x03\x04', 'is a zip archive or an office document; give the program as plain text'],
  ['QISKIT', "is in Qiskit's QPY format; export the circuit with qiskit.qasm3.dump"],
  ['\xff\xfe\0\0', 'is in UTF-32; save it as UTF-8'],
  ['\0\0\xfe\xff', 'is in UTF-32; save it as UTF-8'],
] as const;

/** `before` is the text up to the first zero. */
function notText(bytes: Buffer, before: string, file: string): ProgramError {
  const start = bytes.toString('latin1', 0, 8);
  const known = KNOWN_FORMATS.find(([signature]) => start.startsWith(signature));
  if (known) return errorAt({ source: { file, text: '' }, offset: 0 }, `this file ${known[1]}`);
  return errorAt(
    { source: { file, text: before }, offset: before.length },
    'there is a zero byte here, so this file is binary or damaged; give the program as plain text',
  );
}
