// The probabilities that a run reports. Qubits are the circuit's, stored or not.

import { checkQubits, checkWholeNumber, copyQubitList } from '../circuit/arguments.js';
import type { Readout } from '../circuit/instruction.js';
import { ArgumentError, LimitError } from '../errors.js';
import { permute } from '../plan/bits.js';
import { MAX_LIKELY_OUTCOMES, MAX_MARGINAL_QUBITS } from './distribution.js';
import type { Engine } from './engine.js';
import type { StoredQubits } from './stored-qubits.js';

/** The value of every qubit, with qubit 0 on the right, and its probability. */
export type LikelyOutcome = [bits: string, probability: number];

export function checkMarginalQubits(given: readonly number[], width: number): number[] {
  const qubits = copyQubitList('probabilities', 'its value', given);
  if (qubits.length === 0) throw new ArgumentError('probabilities: name at least one qubit');
  checkQubits('probabilities', qubits, width);
  if (qubits.length > MAX_MARGINAL_QUBITS) {
    throw new LimitError(
      `probabilities: ${qubits.length} qubits are too many; the limit is ${MAX_MARGINAL_QUBITS}. ` +
        'Ask for the most likely outcomes instead.',
    );
  }
  return qubits;
}

export function checkOutcomeCount(count: number): number {
  checkWholeNumber('mostLikely', 'the number of outcomes', count, 1);
  if (count > MAX_LIKELY_OUTCOMES) {
    throw new LimitError(
      `mostLikely: ${count} outcomes are too many; the limit is ${MAX_LIKELY_OUTCOMES}`,
    );
  }
  return count;
}

/** The probability of each value of `qubits`, the first least significant. */
export async function readMarginals(
  engine: Engine,
  stored: StoredQubits,
  qubits: readonly number[],
): Promise<Float64Array> {
  const places = [...qubits.keys()].filter((at) => stored.positionOf(qubits[at]) !== undefined);
  const found = await engine.marginals(places.map((at) => stored.positionOf(qubits[at])!));
  if (places.length === qubits.length) return found;
  const probabilities = new Float64Array(2 ** qubits.length);
  found.forEach((probability, outcome) => (probabilities[permute(outcome, places)] = probability));
  return probabilities;
}

/** The `count` likeliest values of all `width` qubits; fewer if the rest are impossible. */
export async function readMostLikely(
  engine: Engine,
  stored: StoredQubits,
  width: number,
  count: number,
): Promise<LikelyOutcome[]> {
  return (await engine.mostLikely(count)).map(({ index, probability }) => {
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
