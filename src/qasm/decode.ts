// Turns the bytes of a program, however its editor saved them, into text.

import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { errorAt, type ProgramError } from '../circuit/site.js';
import { LimitError } from '../errors.js';
import { isUtf8 } from '../platform/index.js';

/** The largest file, in bytes, that is read as a program. */
export const MAX_PROGRAM_BYTES = 256 * 2 ** 20;

/** Throws if a file that has at least this many bytes is past the limit. */
export function checkProgramSize(bytes: number, file: string): void {
  if (bytes <= MAX_PROGRAM_BYTES) return;
  throw new LimitError(
    `${file} is past the limit of ${MAX_PROGRAM_BYTES / 2 ** 20} MiB for a program.\n` +
      '  Write what repeats as a gate definition or a loop, or build a Circuit with the library.',
  );
}

/**
 * The text of a program in UTF-8, in Latin-1, or in UTF-16 with its byte-order mark.
 *
 * @throws ProgramError for a file that is not text.
 * @throws LimitError for one that is past `MAX_PROGRAM_BYTES`.
 */
export function decodeProgram(bytes: Uint8Array, file: string): string {
  checkProgramSize(bytes.length, file);
  const text = legacyHookDecode(bytes, isUtf8(bytes) ? 'utf-8' : 'latin1');
  if (text.includes('\0')) throw notText(bytes, text.slice(0, text.indexOf('\0')), file);
  return text;
}

/** Files that are given by mistake, by their first bytes. */
const KNOWN_FORMATS = [
  ['\x1f\x8b', 'is compressed with gzip; unpack it first'],
  ['PK\x03\x04', 'is a zip archive or an office document; save it as plain text'],
  ['QISKIT', "is in Qiskit's QPY format; export the circuit with qiskit.qasm3.dump"],
  ['\xff\xfe\0\0', 'is in UTF-32; save it as UTF-8'],
  ['\0\0\xfe\xff', 'is in UTF-32; save it as UTF-8'],
] as const;

/** `before` is the text up to the first zero. */
function notText(bytes: Uint8Array, before: string, file: string): ProgramError {
  const start = String.fromCharCode(...bytes.subarray(0, 8));
  const known = KNOWN_FORMATS.find(([signature]) => start.startsWith(signature));
  if (known) return errorAt({ source: { file, text: '' }, offset: 0 }, `this file ${known[1]}`);
  return errorAt(
    { source: { file, text: before }, offset: before.length },
    'there is a zero byte here, so this file is binary, damaged, or in UTF-16 without its ' +
      'byte-order mark; save it as text in UTF-8',
  );
}
