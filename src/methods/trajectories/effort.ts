// How a point's time is likely to divide among its parts. Only the progress that is shown depends on it.

import type { CircuitData } from '../../circuit/circuit-data.js';
import type { PauliSums } from '../../statevec/observe/pauli-sums.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import type { RunRequest } from '../request.js';

/** Rough nanoseconds: on the host for each item, and on one core for each amplitude. */
const GATE = { each: 5000, perAmplitude: 0.03 };
const STRING = { each: 2000, perAmplitude: 0.05 };
const SAMPLING = { each: 200, perAmplitude: 0.5 };
const SAVE_PER_AMPLITUDE = 20;
const GPU_SPEED = 300;
/** A gradient undoes the circuit on two states, and measures on the way. */
const CIRCUITS_PER_GRADIENT = 3;

export function effortOf(
  { shots = 0, outputs }: RunRequest,
  bound: CircuitData,
  state: ShardedState,
  sums: PauliSums,
) {
  const { qubits } = state.layout;
  const amplitudes = 2 ** qubits / (state.placement.backend === 'cuda' ? GPU_SPEED : 1);
  const gates = bound.instructions.length * (GATE.each + GATE.perAmplitude * amplitudes);
  return {
    gates,
    shots: shots > 0 ? shots * SAMPLING.each + SAMPLING.perAmplitude * amplitudes : 0,
    outputs:
      sums.strings.length * (STRING.each + STRING.perAmplitude * amplitudes) +
      (outputs.weights ? 1 : outputs.gradient ? sums.count : 0) * CIRCUITS_PER_GRADIENT * gates,
    save: outputs.save ? SAVE_PER_AMPLITUDE * 2 ** qubits : 0,
  };
}
