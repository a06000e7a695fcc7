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
  // In `state`, an amplitude starts at twice its index.
  const placeOf = (qubits: readonly number[]) =>
    qubits.reduce((place, qubit) => place | (2 << qubit), 0);
  const free = state.length - 2 - placeOf([...targets, ...ones, ...zeros]);
  const offsets = Int32Array.from(rows, (_, row) =>
    placeOf([...ones, ...targets.filter((_, bit) => (row >> bit) & 1)]),
  );
  const entries = new Float64Array(2 * rows.length ** 2);
  let at = 0;
  for (const row of rows) {
    for (const { re, im } of row) {
      entries[at++] = re;
      entries[at++] = im;
    }
  }
  (rows.length === 2 ? multiplyPairs : multiplySets)(state, entries, offsets, free);
}

/** Multiplies the amplitudes at `offsets` by a matrix, for each value of the bits `free`. */
function multiplySets(
  state: Float64Array,
  entries: Float64Array,
  offsets: Int32Array,
  free: number,
): void {
  const size = offsets.length;
  const before = new Float64Array(2 * size);
  let base = 0;
  do {
    for (let column = 0; column < size; column++) {
      before[2 * column] = state[base + offsets[column]];
      before[2 * column + 1] = state[base + offsets[column] + 1];
    }
    for (let row = 0, entry = 0; row < size; row++) {
      let re = 0;
      let im = 0;
      for (let at = 0; at < 2 * size; at += 2, entry += 2) {
        re += entries[entry] * before[at] - entries[entry + 1] * before[at + 1];
        im += entries[entry] * before[at + 1] + entries[entry + 1] * before[at];
      }
      state[base + offsets[row]] = re;
      state[base + offsets[row] + 1] = im;
    }
  } while ((base = (base - free) & free) !== 0);
}

/** The same written out for [[a, b], [c, d]], on which the tests spend most of their time. */
const multiplyPairs: typeof multiplySets = (state, entries, [low, high], free) => {
  const [aRe, aIm, bRe, bIm, cRe, cIm, dRe, dIm] = entries;
  let base = 0;
  do {
    const uRe = state[base + low];
    const uIm = state[base + low + 1];
    const vRe = state[base + high];
    const vIm = state[base + high + 1];
    state[base + low] = aRe * uRe - aIm * uIm + bRe * vRe - bIm * vIm;
    state[base + low + 1] = aRe * uIm + aIm * uRe + bRe * vIm + bIm * vRe;
    state[base + high] = cRe * uRe - cIm * uIm + dRe * vRe - dIm * vIm;
    state[base + high + 1] = cRe * uIm + cIm * uRe + dRe * vIm + dIm * vRe;
  } while ((base = (base - free) & free) !== 0);
};

/** The Euclidean norm of the difference of two states. */
export function distance(a: ArrayLike<number>, b: ArrayLike<number>): number {
  if (a.length !== b.length) return Infinity;
  let squares = 0;
  for (let part = 0; part < a.length; part++) squares += (a[part] - b[part]) ** 2;
  return Math.sqrt(squares);
}
