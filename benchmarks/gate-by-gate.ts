// The yardstick for accuracy: one gate at a time in f64, with nothing of the planner or the kernels.

import { gateMatrix, type Gate } from '#internal/circuit/gates.js';
import type { Matrix } from '#internal/circuit/matrix.js';

/** The state that `gates` make of |0...0>, as re, im, re, im, ... */
export function simulateGateByGate(qubits: number, gates: readonly Gate[]): Float64Array {
  const state = new Float64Array(2 << qubits);
  state[0] = 1;
  // A mask counts in the array's elements, of which an amplitude has two.
  const maskOf = (some: readonly number[]) => some.reduce((mask, qubit) => mask | (2 << qubit), 0);
  for (const gate of gates) {
    const { targets, controls } = gate;
    const fixed = 1 | maskOf([...targets, ...controls.map(({ qubit }) => qubit)]);
    const ones = maskOf(controls.filter(({ value }) => value === 1).map(({ qubit }) => qubit));
    const offsets = Int32Array.from(
      { length: 1 << targets.length },
      (_, row) => ones | maskOf(targets.filter((_, bit) => (row >> bit) & 1)),
    );
    (targets.length === 1 ? multiplyPairs : multiplySets)(state, gateMatrix(gate), fixed, offsets);
  }
  return state;
}

/** Multiplies the amplitudes at `offsets` from each place that has none of the bits `fixed`. */
function multiplySets(state: Float64Array, matrix: Matrix, fixed: number, offsets: Int32Array) {
  const before = new Float64Array(2 * offsets.length);
  for (let base = 0; base < state.length; base = ((base | fixed) + 1) & ~fixed) {
    for (let column = 0; column < offsets.length; column++) {
      before[2 * column] = state[base + offsets[column]];
      before[2 * column + 1] = state[base + offsets[column] + 1];
    }
    for (let row = 0, entry = 0; row < offsets.length; row++) {
      let re = 0;
      let im = 0;
      for (let at = 0; at < before.length; at += 2, entry += 2) {
        re += matrix[entry] * before[at] - matrix[entry + 1] * before[at + 1];
        im += matrix[entry] * before[at + 1] + matrix[entry + 1] * before[at];
      }
      state[base + offsets[row]] = re;
      state[base + offsets[row] + 1] = im;
    }
  }
}

/** The same for one target, several times as fast. */
function multiplyPairs(state: Float64Array, matrix: Matrix, fixed: number, offsets: Int32Array) {
  const [aRe, aIm, bRe, bIm, cRe, cIm, dRe, dIm] = matrix;
  for (let base = 0; base < state.length; base = ((base | fixed) + 1) & ~fixed) {
    const low = base + offsets[0];
    const high = base + offsets[1];
    const lowRe = state[low];
    const lowIm = state[low + 1];
    const highRe = state[high];
    const highIm = state[high + 1];
    state[low] = aRe * lowRe - aIm * lowIm + bRe * highRe - bIm * highIm;
    state[low + 1] = aRe * lowIm + aIm * lowRe + bRe * highIm + bIm * highRe;
    state[high] = cRe * lowRe - cIm * lowIm + dRe * highRe - dIm * highIm;
    state[high + 1] = cRe * lowIm + cIm * lowRe + dRe * highIm + dIm * highRe;
  }
}
