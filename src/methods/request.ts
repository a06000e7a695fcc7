// What a caller asks for, checked, as plain data. `run`, `sweep` and the command line all make one.

import type { CircuitData } from '../circuit/circuit-data.js';
import type { ReadoutErrors } from '../circuit/noise/attach.js';
import { qubitsRead, type Readings } from '../circuit/readings/readings.js';
import type { Points } from '../circuit/parameters/points.js';
import { ArgumentError } from '../errors.js';
import type { PlacementOptions } from '../placement/options.js';

export const DEFAULT_SHOTS = 1024;
/** The most branches of a density matrix that are followed for an exact output. */
export const MAX_BRANCHES = 4096;

/** What to read from the state before the final measurements. */
export interface Outputs extends Readings {
  readonly mostLikely?: number;
  /** With it, expectation values are estimated from so many shots of each commuting group. */
  readonly estimate?: number;
  /** The real parameters to differentiate by. */
  readonly gradient?: readonly string[];
  /** For each point and observable. With them, the gradient is that of the weighted sum. */
  readonly weights?: Float64Array;
  readonly states?: boolean;
  /** The path to save the state to. */
  readonly save?: string;
}

export const METHODS = ['auto', 'trajectories', 'density-matrix'] as const;

export interface RunRequest extends ReadoutErrors {
  /** With the channels of the noise model among its instructions. */
  readonly circuit: CircuitData;
  /** The same without its snapshots, if one of those would make a final measurement collapse the state. */
  readonly undisturbed?: CircuitData;
  /** The values of the parameters, once for each result. */
  readonly points: Points;
  /** Absent if no counts are wanted. */
  readonly shots?: number;
  /** How many shots a mean is over, if no counts are wanted; `DEFAULT_SHOTS` by default. */
  readonly trajectories?: number;
  /** Whether each shot's key is wanted too. */
  readonly memory?: boolean;
  readonly outputs: Outputs;
  /** Whether snapshots give a `Visit` for each history. It needs `shots`, and no other output. */
  readonly eachHistory?: boolean;
  /** Whether `auto` is to spend seconds on a density matrix, to spare the caller a standard error. */
  readonly prefersExact?: boolean;
  readonly method: (typeof METHODS)[number];
  readonly seed: number;
  /** Gives it other random numbers than the other parts of one answer, which have the same seed. */
  readonly stream?: number;
  /** Whether it is a part of a sum, which is not split again. */
  readonly isOneCone?: boolean;
  /** Whether noise or measurements were left out because they cannot affect the outputs. */
  readonly hasIdleChance?: boolean;
  /** The path of the state to start from. */
  readonly load?: string;
  readonly placement: PlacementOptions;
  /** What the caller is to be told about the request itself. */
  readonly notices: readonly string[];
  /** What an error calls it, if it is one of several. */
  readonly title?: string;
}

/** The first output that cannot be a mean over sampled histories, by the name of its option. */
export function needsOneState(outputs: Outputs): string | undefined {
  return (
    needsStateVector(outputs) ??
    (['gradient', 'probabilities', 'mostLikely'] as const).find((name) => outputs[name])
  );
}

/** The first output that a density matrix does not have. */
export function needsStateVector(outputs: Outputs): string | undefined {
  return (['save', 'amplitudes', 'states'] as const).find((name) => outputs[name]);
}

export function readsState(outputs: Outputs): boolean {
  return (
    outputs.observables.length > 0 || reducesState(outputs) || needsOneState(outputs) !== undefined
  );
}

export function reducesState({ densityMatrix, entropy }: Readings): boolean {
  return densityMatrix !== undefined || entropy !== undefined;
}

/** The qubits on whose final state the outputs depend, apart from those that the circuit measures. */
export function watchedQubits({ circuit, outputs, shots, jointReadouts }: RunRequest): number[] {
  if (outputs.mostLikely || needsStateVector(outputs))
    return Array.from({ length: circuit.qubits }, (_, qubit) => qubit);
  return qubitsRead(outputs, circuit.qubits).concat(
    shots ? jointReadouts.flatMap(({ qubits }) => qubits) : [],
  );
}

/** Trajectories cannot give what was asked for, and a density matrix can. */
export class NeedsDensityMatrix extends ArgumentError {
  constructor(problem: string) {
    super(
      `${problem}\n  Use \`method: 'density-matrix'\`, or ask for shots or an expectation value.`,
    );
  }
}
