// The header of qsim's own checkpoints.

import { createHash } from 'node:crypto';
import { AMPLITUDE_BYTES } from '../../devices/precision.js';
import { MAX_STATE_QUBITS } from '../../devices/too-large.js';
import { CHECKSUM_BYTES, MAX_BLOCK_BITS, Unreadable, damaged, type Format } from './format.js';

const MAGIC = Buffer.from('\x89QSIM\r\n\x1a', 'latin1');
const VERSION = 1;
/** The magic, four 32-bit numbers and eight bytes of zeros. Their checksum follows. */
const FIELD_BYTES = 32;
const HEADER_BYTES = FIELD_BYTES + CHECKSUM_BYTES;

function checksumOfFields(header: Buffer): Buffer {
  return createHash('sha256').update(header.subarray(0, FIELD_BYTES)).digest();
}

export const QSIM_FORMAT: Format = {
  magic: MAGIC,
  hasChecksums: true,

  encode({ qubits, precision, blockBits }) {
    const header = Buffer.alloc(HEADER_BYTES);
    MAGIC.copy(header);
    [VERSION, qubits, AMPLITUDE_BYTES[precision], blockBits].forEach((value, field) =>
      header.writeUInt32LE(value, MAGIC.length + 4 * field),
    );
    checksumOfFields(header).copy(header, FIELD_BYTES);
    return header;
  },

  decode(start) {
    if (start.length < HEADER_BYTES) throw damaged('it is cut short, within its header');
    if (!checksumOfFields(start).equals(start.subarray(FIELD_BYTES, HEADER_BYTES))) {
      throw damaged('its header is corrupt');
    }
    const [version, qubits, amplitudeBytes, blockBits] = [0, 1, 2, 3].map((field) =>
      start.readUInt32LE(MAGIC.length + 4 * field),
    );
    if (version !== VERSION) {
      throw new Unreadable(
        `it has version ${version} of the format, and this qsim reads version ${VERSION}.\n` +
          '  Load it with the release that saved it, or a later one.',
      );
    }
    const precision = (['f32', 'f64'] as const).find(
      (name) => AMPLITUDE_BYTES[name] === amplitudeBytes,
    );
    const hasSize = qubits >= 1 && qubits <= MAX_STATE_QUBITS;
    if (!precision || !hasSize || blockBits > Math.min(qubits, MAX_BLOCK_BITS)) {
      throw damaged('its header describes no state');
    }
    return { qubits, precision, blockBits, headerBytes: HEADER_BYTES };
  },
};
