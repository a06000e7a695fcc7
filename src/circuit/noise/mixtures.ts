// Channels that choose among unitary gates.

import type { Matrix } from '../matrix.js';
import { probabilityOf, type Mixture } from './channel.js';

/** Takes rho to (1 - p) rho + p I / 2^qubits. */
export function depolarizing(p: number, qubits: number): Mixture {
  const outcomes = 4 ** qubits;
  return {
    kind: 'mixture',
    qubits,
    outcomes,
    chance: Math.min(1, (p * (outcomes - 1)) / outcomes),
  };
}

/** Labels other than the identity, with the first qubit on the right, and their probabilities. */
export function pauliMixture(qubits: number, terms: readonly [string, number][]): Mixture {
  const codeOf = (label: string) =>
    [...label].reduce((code, letter) => 4 * code + 'IXYZ'.indexOf(letter), 0);
  return mixtureOfCodes(
    qubits,
    terms.map(([label, probability]) => [codeOf(label), probability]),
  );
}

/** The same for strings by their codes. These may repeat, and the identity has the rest anyway. */
export function mixtureOfCodes(
  qubits: number,
  terms: Iterable<readonly [code: number, probability: number]>,
): Mixture {
  const sums = new Map<number, number>();
  for (const [code, probability] of terms)
    if (code > 0) sums.set(code, (sums.get(code) ?? 0) + probability);
  return { ...mixture(qubits, [...sums.values()]), codes: [0, ...sums.keys()] };
}

/** What a mixture of Pauli strings does to those of its qubits that are at `places`. */
export function marginalMixture(paulis: Mixture, places: readonly number[]): Mixture {
  const { codes, chance, outcomes } = paulis;
  if (!codes) return depolarizing((chance * outcomes) / (outcomes - 1), places.length);
  const within = (code: number) =>
    places.reduce((sum, place, at) => sum + (Math.floor(code / 4 ** place) % 4) * 4 ** at, 0);
  return mixtureOfCodes(
    places.length,
    codes.map((code, outcome) => [within(code), probabilityOf(paulis, outcome)]),
  );
}

/** Shrinks the off-diagonal entries by the factor sqrt(1 - p), as a random Z does. */
export function phaseDamping(p: number): Mixture {
  return pauliMixture(1, [['Z', (1 - Math.sqrt(1 - p)) / 2]]);
}

/** The first matrix is the usual one. */
export function unitaryMixture(
  qubits: number,
  matrices: readonly Matrix[],
  probabilities: readonly number[],
): Mixture {
  return { ...mixture(qubits, probabilities.slice(1)), matrices };
}

/** `unusual` has the probabilities of the outcomes from 1 on. */
function mixture(qubits: number, unusual: readonly number[]): Mixture {
  let total = 0;
  const bounds = [0, ...unusual.map((probability) => (total += probability))];
  return { kind: 'mixture', qubits, chance: Math.min(1, total), outcomes: bounds.length, bounds };
}
