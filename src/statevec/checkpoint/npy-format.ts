// The header of NumPy's files, for a vector of complex numbers.

import { MAX_BLOCK_BITS, Unreadable, bytesOf, damaged, type Format } from './format.js';

const MAGIC = bytesOf('\x93NUMPY');
const TYPES = { f32: '<c8', f64: '<c16' };
/** Where the length of the text is, after the two bytes of the version. */
const LENGTH_AT = MAGIC.length + 2;
/** Enough for any state's text, and a multiple of 64 as NumPy asks. */
const HEADER_BYTES = 128;

export const NPY_FORMAT: Format = {
  magic: MAGIC,
  hasChecksums: false,

  encode({ qubits, precision }) {
    const text = `{'descr': '${TYPES[precision]}', 'fortran_order': False, 'shape': (${2 ** qubits},), }`;
    const length = HEADER_BYTES - LENGTH_AT - 2;
    return Uint8Array.of(...MAGIC, 1, 0, length, 0, ...bytesOf(`${text.padEnd(length - 1)}\n`));
  },

  decode(start) {
    const lengthBytes = start[MAGIC.length] === 1 ? 2 : 4;
    const textAt = LENGTH_AT + lengthBytes;
    const headerBytes =
      start.length < textAt
        ? Infinity
        : textAt +
          start.subarray(LENGTH_AT, textAt).reduceRight((sum, byte) => 256 * sum + byte, 0);
    if (start.length < headerBytes) throw damaged('its header is cut short or corrupt');
    const text = new TextDecoder().decode(start.subarray(textAt, headerBytes));
    const type = /['"]descr['"]\s*:\s*['"]([^'"]{1,20})['"]/.exec(text)?.[1];
    const shape = /['"]shape['"]\s*:\s*(\([\d\s,]{0,200}\))/.exec(text)?.[1];
    const precision = (['f32', 'f64'] as const).find((name) => TYPES[name] === type);
    const length = Number(/^\(\s*(\d+)\s*,\s*\)$/.exec(shape ?? '')?.[1]);
    const qubits = Math.round(Math.log2(length));
    if (!precision || !(qubits >= 1) || 2 ** qubits !== length) {
      throw new Unreadable(
        `it holds an array of type ${type ?? 'unknown'} and shape ${shape ?? 'unknown'}.\n` +
          '  A state is a vector of 2^n complex numbers: save array.astype(complex).ravel().',
      );
    }
    return { qubits, precision, headerBytes, blockBits: Math.min(qubits, MAX_BLOCK_BITS) };
  },
};
