// What a caller asks for, checked, as plain data. `run`, `sweep` and the command line all make one.

import type { CircuitData } from '../circuit/circuit-data.js';
import type { Readout } from '../circuit/instruction.js';
import type { Observable } from '../circuit/observable.js';
import type { Points } from '../circuit/parameters/points.js';
import type { PlacementOptions } from '../placement/options.js';

export const DEFAULT_SHOTS = 1024;

/** What to read from the state before the final measurements. */
export interface Outputs {
  readonly amplitudes?: readonly bigint[];
  readonly probabilities?: readonly number[];
  readonly mostLikely?: number;
  readonly observables: readonly Observable[];
  /** Whether the caller gave an array of observables, and so gets arrays of results. */
  readonly areSeveral: boolean;
  /** The real parameters to differentiate by. */
  readonly gradient?: readonly string[];
  /** For each point and observable. With them, the gradient is that of the weighted sum. */
  readonly weights?: Float64Array;
  readonly states?: boolean;
  /** The path to save the state to. */
  readonly save?: string;
}

export interface RunRequest {
  /** With the channels of the noise model among its instructions. */
  readonly circuit: CircuitData;
  /** The readout error of each qubit that has one. */
  readonly readouts: ReadonlyMap<number, Readout>;
  /** The values of the parameters, once for each result. */
  readonly points: Points;
  /** Absent if no counts are wanted. */
  readonly shots?: number;
  readonly outputs: Outputs;
  readonly seed: number;
  /** The path of the state to start from. */
  readonly load?: string;
  readonly placement: PlacementOptions;
  /** What the caller is to be told about the request itself. */
  readonly notices: readonly string[];
  /** What an error calls it, if it is one of several. */
  readonly title?: string;
}

/** The first output that has no meaning where shots branch, by the name of its option. */
export function needsOneState(outputs: Outputs): string | undefined {
  return (
    ['save', 'gradient', 'amplitudes', 'probabilities', 'mostLikely', 'states'] as const
  ).find((name) => outputs[name]);
}

export function readsState(outputs: Outputs): boolean {
  return outputs.observables.length > 0 || needsOneState(outputs) !== undefined;
}

/** Whether any of the outputs depends on the state of a qubit. */
export function dependsOn(outputs: Outputs, qubit: number): boolean {
  if (
    outputs.amplitudes ||
    outputs.mostLikely ||
    outputs.states ||
    outputs.probabilities?.includes(qubit)
  )
    return true;
  return outputs.observables.some((terms) => terms.some(({ qubits }) => qubits.includes(qubit)));
}
