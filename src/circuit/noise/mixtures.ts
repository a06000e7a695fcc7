// Channels that choose among unitary gates.

import type { Gate } from '../gates.js';
import type { Matrix } from '../matrix.js';
import { hasEmptyCorner, type Mixture } from './channel.js';

/** A Pauli string is a number in base 4 with these digits, the first qubit's lowest. */
const PAULI_LETTERS = 'IXYZ';

/** Takes rho to (1 - p) rho + p I / 2^qubits. */
export function depolarizing(p: number, qubits: number): Mixture {
  const strings = 4 ** qubits;
  return {
    kind: 'mixture',
    qubits,
    chance: Math.min(1, (p * (strings - 1)) / strings),
    pick: (uniform) => 1 + Math.floor(uniform * (strings - 1)),
    keepsZero: p === 0,
    gatesOf: pauliGates,
  };
}

/** Labels other than the identity, with the first qubit on the right, and their probabilities. */
export function pauliMixture(qubits: number, terms: readonly [string, number][]): Mixture {
  const codeOf = (label: string) =>
    [...label].reduce((code, letter) => 4 * code + PAULI_LETTERS.indexOf(letter), 0);
  const codes = [0, ...terms.map(([label]) => codeOf(label))];
  return mixture(
    qubits,
    terms.map(([, probability]) => probability),
    terms.every(([label]) => label === 'Z'),
    (outcome, targets) => pauliGates(codes[outcome], targets),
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
  return mixture(
    qubits,
    probabilities.slice(1),
    matrices.every(hasEmptyCorner),
    (outcome, targets) => [
      {
        kind: 'gate',
        name: 'unitary',
        params: [],
        targets,
        controls: [],
        matrix: matrices[outcome],
      },
    ],
  );
}

/** `unusual` has the probabilities of the outcomes from 1 on. */
function mixture(
  qubits: number,
  unusual: readonly number[],
  keepsZero: boolean,
  gatesOf: Mixture['gatesOf'],
): Mixture {
  let total = 0;
  const bounds = unusual.map((probability) => (total += probability));
  const pick = (uniform: number) => 1 + bounds.findIndex((bound) => uniform < bound / total);
  return { kind: 'mixture', qubits, chance: Math.min(1, total), pick, keepsZero, gatesOf };
}

function pauliGates(code: number, targets: readonly number[]): Gate[] {
  const gates: Gate[] = [];
  for (let at = 0, rest = code; rest > 0; at++, rest = Math.floor(rest / 4)) {
    if (rest % 4 === 0) continue;
    const name = (['x', 'y', 'z'] as const)[(rest % 4) - 1];
    gates.push({ kind: 'gate', name, params: [], targets: [targets[at]], controls: [] });
  }
  return gates;
}
