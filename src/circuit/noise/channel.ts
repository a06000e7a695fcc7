// Channels in the form in which shots follow them. Outcome 0 is the usual one.

import type { Gate } from '../gates.js';
import type { Matrix } from '../matrix.js';

interface Outcomes {
  readonly qubits: number;
  /** The probability of an outcome other than 0, or a bound on it that holds for every state. */
  readonly chance: number;
}

/** A random choice among unitary gates, which the state has no say in. */
export interface Mixture extends Outcomes {
  readonly kind: 'mixture';
  /** Turns a uniform number in [0, 1) into an outcome other than 0, never a lower for a higher. */
  readonly pick: (uniform: number) => number;
  /** For one qubit: whether none of its gates can change |0>. */
  readonly keepsZero: boolean;
  gatesOf(outcome: number, targets: readonly number[]): readonly Gate[];
}

/** Kraus operators K, of which a state s takes each with the probability |K s|². */
export interface Jumps extends Outcomes {
  readonly kind: 'jumps';
  readonly operators: readonly Matrix[];
  /** Pauli strings on the channel's qubits: X where only `flips` has a bit, Z for `signs`, or Y. */
  readonly strings: readonly { readonly flips: number; readonly signs: number }[];
  /** For each operator, K†K as a weight for each string. */
  readonly effects: readonly (readonly number[])[];
}

export type Channel = Mixture | Jumps;

/** Whether a channel on one qubit always leaves |0> as it is. */
export function keepsZero(channel: Channel): boolean {
  if (channel.kind === 'mixture') return channel.keepsZero;
  return channel.operators.every(hasEmptyCorner);
}

/** Whether a 2x2 matrix takes nothing from |0> to |1>. */
export function hasEmptyCorner(matrix: Matrix): boolean {
  return matrix[4] === 0 && matrix[5] === 0;
}
