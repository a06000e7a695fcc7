// A density matrix on the engine of state vectors.
//
// Its amplitudes are the expectation values of all Pauli strings, so they are real. Qubit q has the
// state's qubits 2q and 2q + 1, and a string's index is its code, as in circuit/noise/transfer-matrix.ts.

import type { Matrix } from '../circuit/matrix.js';
import { bit, members, permute, range, xor, type Mask } from '../plan/bits.js';
import { planWake } from '../plan/exchange/moves.js';
import type { PauliString } from '../plan/pauli/pauli-passes.js';
import { rethrowNative } from '../platform/index.js';
import type { ShardedState } from './sharded-state.js';

const Z = 3;
/** Entries are read this many at a time. */
const CHUNK = 2 ** 18;
/** What rounding may leave of a zero, in a sum of entries that is scaled by the root of their number. */
export const ROUNDING_NOISE = { f32: 1e-6, f64: 1e-14 };

export function codeOf({ flips, signs }: PauliString): Mask {
  const spread = (qubits: Mask, digit: number) =>
    members(qubits).reduce((code, qubit) => code + digit * bit(2 * qubit), 0);
  return xor(spread(flips, 1), spread(signs, Z));
}

/** The entries with these codes. Every qubit must have had a superoperator. */
export function readCodes(state: ShardedState, codes: readonly Mask[]): Promise<Float64Array> {
  const { layout } = state;
  return readAddresses(
    state,
    Float64Array.from(codes, (code) => layout.addressOf(layout.storedOnes(code))),
  );
}

/** The probability of each value of `qubits`, the first least significant. */
export async function readDiagonal(
  state: ShardedState,
  qubits: readonly number[],
): Promise<Float64Array> {
  const values = await readSpan(
    state,
    qubits.map((qubit) => Z * bit(2 * qubit)),
  );
  for (let step = 1; step < values.length; step *= 2) {
    for (let zero = 0; zero < values.length; zero = (zero + step + 1) & ~step) {
      const difference = (values[zero] - values[zero + step]) / 2;
      values[zero] -= difference;
      values[zero + step] = difference;
    }
  }
  const least =
    (ROUNDING_NOISE[state.placement.precision] * values.reduce((sum, value) => sum + value)) /
    Math.sqrt(values.length);
  return values.map((value) => (value < least ? 0 : value));
}

/** The reduced density matrix of `qubits`, the first least significant. */
export async function readMatrix(state: ShardedState, qubits: readonly number[]): Promise<Matrix> {
  // In this order of bits, a column number lies below a row number, and a qubit's four entries are I, X, Y and Z.
  const values = await readSpan(
    state,
    [0, 1].flatMap((high) => qubits.map((qubit) => bit(2 * qubit + high))),
  );
  const matrix = new Float64Array(2 * values.length);
  values.forEach((value, at) => (matrix[2 * at] = value));
  for (const place of qubits.keys()) {
    const [column, row] = [2 << place, 2 << (place + qubits.length)];
    for (let i = 0; i < matrix.length; i += 2) {
      if (i & (row | column)) continue;
      const [x, y, z] = [i + column, i + row, i + row + column];
      for (let part = 0; part < 2; part++) {
        const difference = (matrix[i + part] - matrix[z + part]) / 2;
        matrix[i + part] -= difference;
        matrix[z + part] = difference;
      }
      const [xRe, xIm, yRe, yIm] = [matrix[x], matrix[x + 1], matrix[y], matrix[y + 1]];
      matrix[x] = (xRe + yIm) / 2;
      matrix[x + 1] = (xIm - yRe) / 2;
      matrix[y] = (xRe - yIm) / 2;
      matrix[y + 1] = (xIm + yRe) / 2;
    }
    await state.cancellation.yieldIfBusy();
  }
  return matrix;
}

/** Replaces the state by one whose only entries are these. */
export async function writeCodes(
  state: ShardedState,
  codes: readonly Mask[],
  values: readonly number[],
): Promise<void> {
  state.reset();
  state.native.write(0, 0, state.newAmplitudes(1));
  await state.execute(state.planner.move((layout) => planWake(layout.qubitWires, layout)));
  const { layout } = state;
  for (const at of range(codes.length)) {
    const address = layout.addressOf(codes[at]);
    state.native.write(
      layout.shardOf(address),
      layout.localPartOf(address),
      state.newAmplitudes(1).fill(values[at], 0, 1),
    );
  }
  await state.synchronize();
}

/** The entry for each sum of some of the `codes`, which share no bit. */
function readSpan(state: ShardedState, codes: readonly Mask[]): Promise<Float64Array> {
  const { layout } = state;
  const addresses = new Float64Array(bit(codes.length));
  addresses[0] = layout.addressOf(layout.flipped);
  codes.forEach((code, place) => {
    const step = layout.addressOf(permute(code, layout.wireOf));
    for (let at = 0; at < bit(place); at++) addresses[at + bit(place)] = xor(addresses[at], step);
  });
  return readAddresses(state, addresses);
}

async function readAddresses(
  { layout, native }: ShardedState,
  addresses: Float64Array,
): Promise<Float64Array> {
  const values = new Float64Array(addresses.length);
  for (let first = 0; first < addresses.length; first += CHUNK) {
    const rows = new Float64Array(3 * Math.min(CHUNK, addresses.length - first)).fill(1);
    for (let at = 0; 3 * at < rows.length; at++) {
      rows[3 * at] = layout.shardOf(addresses[first + at]);
      rows[3 * at + 1] = layout.localPartOf(addresses[first + at]);
    }
    const found = await native.read(rows).catch(rethrowNative);
    for (let at = 0; 2 * at < found.length; at++) values[first + at] = found[2 * at];
  }
  return values;
}
