// The reduced density matrix of some qubits of a state, worked out where the state lies, and entropy.

import { sizeOf, type Matrix } from '../../circuit/matrix.js';
import { LimitError } from '../../errors.js';
import {
  and,
  bit,
  count,
  has,
  maskOf,
  members,
  or,
  permute,
  range,
  without,
} from '../../plan/bits.js';
import { planLocal } from '../../plan/exchange/moves.js';
import { flush } from '../../plan/operation.js';
import { engineFor, rethrowNative } from '../../platform/index.js';
import type { ShardedState } from '../sharded-state.js';

/** As in native/kernels/partial_trace.hpp. */
const MAX_KEPT_QUBITS = 11;
/** The kernels take no less time for fewer, so more are kept, and traced out afterwards. */
const LEAST_KEPT_WIRES = 4;
/** Few enough to stop between, and enough to be worth copying a matrix to WebAssembly for. */
const ROWS_AT_ONCE = 8;

/** The first qubit is the least significant bit of the row and column numbers. */
export async function reducedState(
  state: ShardedState,
  qubits: readonly number[],
): Promise<Matrix> {
  const { planner, native } = state;
  const wires = qubits.map((qubit) => state.layout.wireOf[qubit]);
  const awake = without(maskOf(wires), state.layout.asleep);
  state.team.expect(qubits);
  if (state.layout.phases.touches(awake))
    await state.execute(planner.operations([flush(awake, state.layout.qubitWires)]));
  await state.execute(planner.move((layout) => planLocal(awake, layout)));

  const { layout } = state;
  const own = layout.addressOf(awake);
  const others = members(without(layout.awakeLocalBits, own));
  const kept = or(own, maskOf(others.slice(0, Math.max(LEAST_KEPT_WIRES - count(own), 0))));
  const terms = await native
    .traceOut(kept, without(layout.awakeLocalBits, kept), new Float64Array(layout.awakeShards()))
    .catch(rethrowNative);

  // Each row of the terms is a row of the result, in the bits up to `size`, and a value of the extra wires.
  const size = bit(qubits.length);
  const places = members(kept).map((position, at) =>
    has(own, position)
      ? wires.findIndex((wire) => layout.positionOf[wire] === position)
      : qubits.length + at,
  );
  const flips = wires.reduce((bits, wire, at) => bits | (+has(layout.flipped, wire) << at), 0);
  const rows = range(bit(count(kept))).map((row) => permute(row, places) ^ flips);
  const [matrix, weight] = [new Float64Array(2 * size * size), layout.scale ** 2];
  for (let first = 0; first < terms.length; first += 2 * rows.length ** 2) {
    for (let row = 0; row < rows.length; row++) {
      for (let column = 0; column <= row; column++) {
        if ((rows[row] ^ rows[column]) >= size) continue;
        const [a, b, from] = [
          and(rows[row], size - 1),
          and(rows[column], size - 1),
          first + 2 * (row * rows.length + column),
        ];
        matrix[2 * (a * size + b)] += weight * terms[from];
        if (a === b) continue;
        matrix[2 * (a * size + b) + 1] += weight * terms[from + 1];
        matrix[2 * (b * size + a)] += weight * terms[from];
        matrix[2 * (b * size + a) + 1] -= weight * terms[from + 1];
      }
    }
    await state.cancellation.yieldIfBusy();
  }
  return matrix;
}

/** The two sides of a pure state of `width` qubits have one entropy. This gives the smaller. */
export function smallerSide(qubits: readonly number[], width: number): readonly number[] {
  const side =
    2 * qubits.length <= width ? qubits : range(width).filter((qubit) => !qubits.includes(qubit));
  checkEntropyQubits(side.length, 'on the smaller side of the cut');
  return side;
}

export function checkEntropyQubits(qubits: number, where: string): void {
  if (qubits <= MAX_KEPT_QUBITS) return;
  throw new LimitError(
    `entropy: there are ${qubits} qubits ${where}, and the limit is ${MAX_KEPT_QUBITS}.\n  Cut elsewhere.`,
  );
}

/** In bits, of the matrix scaled to the trace 1. It overwrites the matrix. */
export async function entropyOf(matrix: Matrix, rest: () => Promise<void>): Promise<number> {
  const { eigenvalues } = engineFor();
  for (let row = sizeOf(matrix) - 1; row > 1; row -= ROWS_AT_ONCE) {
    eigenvalues.reduceRows(matrix, row, Math.max(row - ROWS_AT_ONCE + 1, 2));
    await rest();
  }
  const weights = eigenvalues.ofTridiagonal(matrix).filter((weight) => weight > 0);
  const trace = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.reduce((sum, weight) => sum - (weight / trace) * Math.log2(weight / trace), 0);
}
