// The amplitudes and probabilities that a run reports. Qubits are the circuit's, stored or not.

import type { Readout } from '../../circuit/instruction.js';
import { permute } from '../../plan/bits.js';
import { readScattered } from '../access.js';
import type { ShardedState } from '../sharded-state.js';
import type { StoredQubits } from '../stored-qubits.js';
import type { IndexedOutcome } from './distribution.js';

/** The value of every qubit, with qubit 0 on the right, and its probability. */
export type LikelyOutcome = [bits: string, probability: number];

/** An index above 2^53 is a string of decimal digits, which JSON keeps exact. */
export type IndexedAmplitude = [index: number | string, re: number, im: number];

/** Pairs each index with its amplitude, from re, im, re, im, ... */
export function indexedAmplitudes(
  indices: readonly bigint[],
  parts: ArrayLike<number>,
): IndexedAmplitude[] {
  return indices.map((index, at) => [
    index > 2n ** 53n ? String(index) : Number(index),
    parts[2 * at],
    parts[2 * at + 1],
  ]);
}

/** As re, im, re, im, ... */
export async function readAmplitudes(
  state: ShardedState,
  stored: StoredQubits,
  indices: readonly bigint[],
): Promise<number[]> {
  const storedIndices = indices.map((index) => stored.storedIndex(index));
  const values = await readScattered(
    state,
    storedIndices.map((index) => index ?? 0),
  );
  return Array.from(values, (value, at) => (storedIndices[at >> 1] === undefined ? 0 : value));
}

/** Sets the probability of each value of `qubits`, from those of the ones that are stored. */
export function spreadMarginals(
  found: Float64Array,
  stored: StoredQubits,
  qubits: readonly number[],
  to: Float64Array,
): void {
  scatterBits(
    found,
    to,
    [...qubits.keys()].filter((at) => stored.positionOf(qubits[at]) !== undefined),
    1,
  );
}

/** Moves each item of `width` numbers to the index in which its own bit k is bit `places[k]`. */
export function scatterBits(
  from: ArrayLike<number>,
  to: Float64Array,
  places: readonly number[],
  width: number,
): void {
  if (places.every((place, at) => place === at)) return to.set(from);
  for (let at = 0; at < from.length; at++)
    to[width * permute(Math.floor(at / width), places) + (at % width)] = from[at];
}

/** Outcomes of the stored qubits, as values of all `width` qubits. */
export function describeOutcomes(
  outcomes: readonly IndexedOutcome[],
  stored: StoredQubits,
  width: number,
): LikelyOutcome[] {
  return outcomes.map(({ index, probability }) => {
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
