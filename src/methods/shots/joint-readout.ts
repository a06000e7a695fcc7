// Readout errors of several qubits together.

import type { JointReadout } from '../../circuit/instruction.js';
import { has, permute, range, xor } from '../../plan/bits.js';
import { uniforms } from './random.js';

/** Its random numbers come from lots that nothing else uses. */
const FIRST_LOT = 2 ** 40;

/** Changes each shot's index into what is recorded. The error's qubits are at `positions`. */
export function misreadIndices(
  indices: Float64Array,
  { rows }: JointReadout,
  positions: readonly number[],
  key: number,
  lot: number,
): void {
  uniforms(key, FIRST_LOT + lot, indices.length).forEach((share, shot) => {
    const value = valueAt(indices[shot], positions);
    const found = rows[value].findIndex((probability) => (share -= probability) < 0);
    if (found >= 0 && found !== value)
      indices[shot] = xor(indices[shot], permute(found ^ value, positions));
  });
}

/** The probabilities of what is recorded. The error's qubits are the bits `places` of an outcome. */
export function misreadDistribution(
  probabilities: Float64Array,
  { rows }: JointReadout,
  places: readonly number[],
): Float64Array {
  const recorded = new Float64Array(probabilities.length);
  const offsets = range(rows.length).map((value) => permute(value, places));
  probabilities.forEach((probability, outcome) => {
    const value = valueAt(outcome, places);
    rows[value].forEach(
      (share, found) =>
        (recorded[outcome ^ offsets[value] ^ offsets[found]] += share * probability),
    );
  });
  return recorded;
}

function valueAt(index: number, places: readonly number[]): number {
  return places.reduce((value, place, at) => value | (+has(index, place) << at), 0);
}
