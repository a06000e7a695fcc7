// The simulator that all others are compared with: one gate at a time, with no tricks.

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

/** A step as a matrix on targets, where some qubits are 1 and others are 0. */
export interface Operator {
  readonly rows: Rows;
  readonly targets: readonly number[];
  readonly ones: readonly number[];
  readonly zeros: readonly number[];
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
export function applyOperator(state: Float64Array, { rows, targets, ones, zeros }: Operator): void {
  const maskOf = (qubits: readonly number[]) =>
    qubits.reduce((mask, qubit) => mask | (1 << qubit), 0);
  const [involved, required] = [maskOf([...targets, ...ones, ...zeros]), maskOf(ones)];
  const size = rows.length;
  const offsets = rows.map((_, row) => maskOf(targets.filter((_, bit) => (row >> bit) & 1)));
  const real = Float64Array.from(rows.flat(), (entry) => entry.re);
  const imaginary = Float64Array.from(rows.flat(), (entry) => entry.im);
  const before = new Float64Array(2 * size);

  for (let base = 0; base < state.length / 2; base++) {
    if ((base & involved) !== required) continue;
    for (let column = 0; column < size; column++) {
      before[2 * column] = state[2 * (base + offsets[column])];
      before[2 * column + 1] = state[2 * (base + offsets[column]) + 1];
    }
    for (let row = 0; row < size; row++) {
      let re = 0;
      let im = 0;
      for (let column = 0; column < size; column++) {
        const entry = row * size + column;
        re += real[entry] * before[2 * column] - imaginary[entry] * before[2 * column + 1];
        im += real[entry] * before[2 * column + 1] + imaginary[entry] * before[2 * column];
      }
      state[2 * (base + offsets[row])] = re;
      state[2 * (base + offsets[row]) + 1] = im;
    }
  }
}

/** The Euclidean norm of the difference of two states. */
export function distance(a: ArrayLike<number>, b: ArrayLike<number>): number {
  if (a.length !== b.length) return Infinity;
  let squares = 0;
  for (let part = 0; part < a.length; part++) squares += (a[part] - b[part]) ** 2;
  return Math.sqrt(squares);
}
