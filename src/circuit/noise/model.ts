// A noise model as a caller writes it, in code or as JSON.

import type { MatrixLike } from '../user-matrix.js';

/** What happens to a gate's qubits. Each channel means what it means in Qiskit Aer. */
export type NoiseChannel =
  | { readonly channel: 'depolarizing'; readonly p: number }
  | { readonly channel: 'pauli'; readonly probabilities: Readonly<Record<string, number>> }
  | {
      readonly channel: 'amplitude-damping';
      readonly p: number;
      readonly excitedPopulation?: number;
    }
  | { readonly channel: 'phase-damping'; readonly p: number }
  | {
      readonly channel: 'thermal-relaxation';
      readonly t1: number;
      readonly t2: number;
      /** In a rule for `delay` alone it may be left out. `t1` and `t2` are then in seconds. */
      readonly time?: number;
      readonly excitedPopulation?: number;
    }
  | { readonly channel: 'kraus'; readonly operators: readonly MatrixLike[] };

export type GateNoise = NoiseChannel & {
  /** Names of gates, or `reset` or `delay`. */
  readonly after: readonly string[];
  /** The gate's qubits in its own order, such as `[[0, 1]]` for `cx(0, 1)`. By default, any. */
  readonly qubits?: readonly (readonly number[])[];
};

/** The chances that a measurement records the wrong value. The qubit keeps the true one. */
export interface ReadoutNoise {
  readonly zeroToOne: number;
  readonly oneToZero: number;
  /** By default, all. */
  readonly qubits?: readonly (number | readonly [number])[];
}

/** What Qiskit Aer's `NoiseModel.to_dict(serializable=True)` gives. */
export interface AerNoiseModel {
  readonly errors: readonly unknown[];
}

/** Every rule that fits acts, in the order listed. */
export interface NoiseModel {
  readonly version: 1;
  /** The seconds in one `dt`, for delays that are given in that unit. */
  readonly dt?: number;
  readonly gates?: readonly GateNoise[];
  readonly readout?: readonly ReadoutNoise[];
}
