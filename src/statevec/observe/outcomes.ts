// The amplitudes and probabilities that a run reports. Qubits are the circuit's, stored or not.

import type { Readout } from '../../circuit/instruction.js';
import { permute } from '../../plan/bits.js';
import { readScattered } from '../access.js';
import type { ShardedState } from '../sharded-state.js';
import type { StoredQubits } from '../stored-qubits.js';
import { marginals, mostLikely } from './distribution.js';

/** The value of every qubit, with qubit 0 on the right, and its probability. */
export type LikelyOutcome = [bits: string, probability: number];

/** An index above 2^53 is a string of decimal digits, which JSON keeps exact. */
export type IndexedAmplitude = [index: number | string, re: number, im: number];

export async function readAmplitudes(
  state: ShardedState,
  stored: StoredQubits,
  indices: readonly bigint[],
): Promise<IndexedAmplitude[]> {
  const storedIndices = indices.map((index) => stored.storedIndex(index));
  const values = await readScattered(
    state,
    storedIndices.map((index) => index ?? 0),
  );
  return indices.map((index, at) => {
    const label = index > 2n ** 53n ? String(index) : Number(index);
    if (storedIndices[at] === undefined) return [label, 0, 0];
    return [label, values[2 * at], values[2 * at + 1]];
  });
}

/** The probability of each value of `qubits`, the first least significant. */
export async function readMarginals(
  state: ShardedState,
  stored: StoredQubits,
  qubits: readonly number[],
): Promise<Float64Array> {
  const places = [...qubits.keys()].filter((at) => stored.positionOf(qubits[at]) !== undefined);
  const found = await marginals(
    state,
    places.map((at) => stored.positionOf(qubits[at])!),
  );
  if (places.length === qubits.length) return found;
  const probabilities = new Float64Array(2 ** qubits.length);
  found.forEach((probability, outcome) => (probabilities[permute(outcome, places)] = probability));
  return probabilities;
}

/** The `count` likeliest values of all `width` qubits; fewer if the rest are impossible. */
export async function readMostLikely(
  state: ShardedState,
  stored: StoredQubits,
  width: number,
  count: number,
): Promise<LikelyOutcome[]> {
  return (await mostLikely(state, count)).map(({ index, probability }) => {
    const bitOf = stored.bitsOf(index);
    return [Array.from({ length: width }, (_, at) => bitOf(width - 1 - at)).join(''), probability];
  });
}

/** Changes the probabilities of `qubits` into those of what is read from them. */
export function misread(
  probabilities: Float64Array,
  qubits: readonly number[],
  readouts: ReadonlyMap<number, Readout>,
): void {
  qubits.forEach((qubit, at) => {
    const readout = readouts.get(qubit);
    if (!readout) return;
    const { zeroToOne, oneToZero } = readout;
    for (let zero = 0; zero < probabilities.length; zero++) {
      if (zero & (1 << at)) continue;
      const one = zero | (1 << at);
      const [ofZero, ofOne] = [probabilities[zero], probabilities[one]];
      probabilities[zero] = ofZero * (1 - zeroToOne) + ofOne * oneToZero;
      probabilities[one] = ofZero * zeroToOne + ofOne * (1 - oneToZero);
    }
  });
}
