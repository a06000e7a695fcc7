// The yardstick for accuracy: one gate at a time in f64, with nothing of the planner or the kernels.

import { gateMatrix, type Gate } from '#internal/circuit/gates.js';
import { applyMatrix } from './apply-matrix.js';

/** The state that `gates` make of |0...0>, as re, im, re, im, ... */
export function simulateGateByGate(qubits: number, gates: readonly Gate[]): Float64Array {
  const state = new Float64Array(2 << qubits);
  state[0] = 1;
  for (const gate of gates) {
    const { targets, controls } = gate;
    const [zeros, ones] = [0, 1].map((wanted) =>
      controls.filter(({ value }) => value === wanted).map(({ qubit }) => qubit),
    );
    applyMatrix(state, gateMatrix(gate), { targets, ones, zeros });
  }
  return state;
}
