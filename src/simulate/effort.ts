// How a point's time is likely to divide among its parts. Only the progress that is shown depends on it.

export interface Workload {
  readonly backend: 'cpu' | 'cuda';
  readonly storedQubits: number;
  readonly instructions: number;
  readonly shots: number;
  readonly strings: number;
  readonly gradients: number;
  readonly saves: boolean;
}

/** Rough nanoseconds: on the host for each item, and on one core for each amplitude. */
const GATE = { each: 5000, perAmplitude: 0.03 };
const STRING = { each: 2000, perAmplitude: 0.05 };
const SAMPLING = { each: 200, perAmplitude: 0.5 };
const SAVE_PER_AMPLITUDE = 20;
const GPU_SPEED = 300;
/** A gradient undoes the circuit on two states, and stops on the way. */
const CIRCUITS_PER_GRADIENT = 3;

export function effortOf(workload: Workload) {
  const { backend, storedQubits, instructions, shots, strings, gradients, saves } = workload;
  const amplitudes = 2 ** storedQubits / (backend === 'cuda' ? GPU_SPEED : 1);
  const gates = instructions * (GATE.each + GATE.perAmplitude * amplitudes);
  return {
    gates,
    shots: shots > 0 ? shots * SAMPLING.each + SAMPLING.perAmplitude * amplitudes : 0,
    readings:
      strings * (STRING.each + STRING.perAmplitude * amplitudes) +
      gradients * CIRCUITS_PER_GRADIENT * gates,
    save: saves ? SAVE_PER_AMPLITUDE * 2 ** storedQubits : 0,
  };
}
