// The header of qsim's own checkpoints.

import { AMPLITUDE_BYTES } from '../../placement/precision.js';
import { MAX_STATE_QUBITS } from '../../placement/too-large.js';
import { sha256 } from '../../platform/index.js';
import {
  CHECKSUM_BYTES,
  MAX_BLOCK_BITS,
  Unreadable,
  bytesOf,
  damaged,
  startsWith,
} from './format.js';
import type { Format } from './format.js';

const MAGIC = bytesOf('\x89QSIM\r\n\x1a');
const VERSION = 1;
/** The magic, four 32-bit numbers and eight bytes of zeros. Their checksum follows. */
const FIELD_BYTES = 32;
const HEADER_BYTES = FIELD_BYTES + CHECKSUM_BYTES;

function checksumOfFields(header: Uint8Array): Uint8Array {
  return sha256(header.subarray(0, FIELD_BYTES));
}

export const QSIM_FORMAT: Format = {
  magic: MAGIC,
  hasChecksums: true,

  encode({ qubits, precision, blockBits }) {
    const header = new Uint8Array(HEADER_BYTES);
    header.set(MAGIC);
    [VERSION, qubits, AMPLITUDE_BYTES[precision], blockBits].forEach((value, field) =>
      new DataView(header.buffer).setUint32(MAGIC.length + 4 * field, value, true),
    );
    header.set(checksumOfFields(header), FIELD_BYTES);
    return header;
  },

  decode(start) {
    if (start.length < HEADER_BYTES) throw damaged('it is cut short, within its header');
    if (!startsWith(start.subarray(FIELD_BYTES), checksumOfFields(start))) {
      throw damaged('its header is corrupt');
    }
    const [version, qubits, amplitudeBytes, blockBits] = [0, 1, 2, 3].map((field) =>
      new DataView(start.buffer, start.byteOffset).getUint32(MAGIC.length + 4 * field, true),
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
