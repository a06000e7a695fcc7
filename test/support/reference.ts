// The simulator that all others are compared with: one gate at a time, with no tricks.

import { applyMatrix, type Operands } from '../../benchmarks/apply-matrix.js';
import { randomUnitary, type Rows, type UnitaryShape } from './random.js';
import { GATES, gateRows, type GateName } from './reference-gates.js';

/** One call of a method of `Circuit`. */
export type Step = {
  readonly qubits: readonly number[];
  readonly controls?: readonly number[];
  readonly openControls?: readonly number[];
} & (
  | { readonly gate: GateName; readonly angles: readonly number[] }
  | { readonly gate: 'unitary'; readonly shape: UnitaryShape; readonly seed: number }
);

/** A step as a matrix. */
export interface Operator extends Operands {
  readonly rows: Rows;
}

/** A step of a named gate. `qubits` are in the method's order: its controls, then its targets. */
export function step(gate: GateName, qubits: readonly number[], ...angles: number[]): Step {
  return { gate, qubits, angles };
}

export function operatorOf(step: Step): Operator {
  const { qubits, controls = [], openControls: zeros = [] } = step;
  if (step.gate === 'unitary') {
    const rows = randomUnitary(step.shape, qubits.length, step.seed);
    return { rows, targets: qubits, ones: controls, zeros };
  }
  const own = GATES[step.gate].controls;
  const ones = [...qubits.slice(0, own), ...controls];
  return { rows: gateRows(step.gate, step.angles), targets: qubits.slice(own), ones, zeros };
}

/** |0...0>, as re, im, re, im, ... */
export function zeroState(qubits: number): Float64Array {
  const state = new Float64Array(2 * 2 ** qubits);
  state[0] = 1;
  return state;
}

/** The state that `steps` make of `initial`, which is left as it is. */
export function evolve(initial: Float64Array, steps: readonly Step[]): Float64Array {
  const state = initial.slice();
  for (const step of steps) applyOperator(state, operatorOf(step));
  return state;
}

/** Changes `state` in place. */
export function applyOperator(state: Float64Array, operator: Operator): void {
  const matrix = new Float64Array(2 * operator.rows.length ** 2);
  let at = 0;
  for (const row of operator.rows) {
    for (const { re, im } of row) {
      matrix[at++] = re;
      matrix[at++] = im;
    }
  }
  applyMatrix(state, matrix, operator);
}

/** The Euclidean norm of the difference of two states. */
export function distance(a: ArrayLike<number>, b: ArrayLike<number>): number {
  if (a.length !== b.length) return Infinity;
  let squares = 0;
  for (let part = 0; part < a.length; part++) squares += (a[part] - b[part]) ** 2;
  return Math.sqrt(squares);
}
