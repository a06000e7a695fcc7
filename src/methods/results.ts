// What every way of simulating gives.

import type { ObservableLike } from '../circuit/readings/observable.js';
import type { Observables } from '../circuit/readings/read-readings.js';
import type { Precision } from '../placement/precision.js';
import type { ShardInfo } from '../placement/types.js';
import type { IndexedAmplitude, LikelyOutcome } from '../statevec/observe/outcomes.js';
import type { Stats } from '../statevec/stats.js';
import type { Histogram } from './shots/counts.js';

/** One value for one observable, and an array of them for an array. */
type ForEach<Asked, Value> = Asked extends ObservableLike ? Value : Value[];

/** The derivative by each real parameter. */
export type Gradient = Record<string, number>;

/** For each output, the shots by its value. */
export type OutputCounts = Record<string, Record<string, number>>;

/** What was read from a state. */
export interface StateReadings<Asked extends Observables = Observables> {
  /** In the order asked. An index above 2^53 is a string. */
  amplitudes?: IndexedAmplitude[];
  /** One for each value of the qubits that were named, the first least significant. */
  probabilities?: number[];
  /** An array for an array of observables, as is `gradient`. */
  expectation?: ForEach<Asked, number>;
  /** Present where shots branch, or `expectation` is estimated. It is 0 if that value is exact. */
  standardError?: ForEach<Asked, number>;
  /** Rows of `[re, im]`. Where shots branch, it is the mean over their histories. */
  densityMatrix?: [re: number, im: number][][];
  /** In bits. Where shots branch, it is that of the mean density matrix. */
  entropy?: number;
}

/** One passing of a snapshot's label, as the mean over the histories that get there. */
export interface SnapshotResult extends StateReadings {
  /** The share of those histories. */
  share: number;
}

/** How a result was found. Without a branch point, trajectories are one state vector. */
export const METHOD_NAMES = ['state-vector', 'density-matrix', 'trajectories'] as const;
export type MethodName = 'state-vector' | 'density-matrix' | 'trajectories';

/** What was read from the state before the final measurements. */
export interface StateOutputs<
  Asked extends Observables = Observables,
> extends StateReadings<Asked> {
  /** Likeliest first, with qubit 0 on the right. */
  mostLikely?: LikelyOutcome[];
  /** The derivative of `expectation` by each real parameter. */
  gradient?: ForEach<Asked, Gradient>;
}

/** What a run found, as plain JSON. A field that was not asked for is absent. */
export interface RunResult<Asked extends Observables = Observables> extends StateOutputs<Asked> {
  /** All that the circuit declares, stored or not. */
  qubits: number;
  precision: Precision;
  /** Whichever ran. */
  backend: 'cpu' | 'cuda' | 'wasm';
  /** Whichever ran. */
  method: MethodName;
  /** Present with `shots`. */
  seed?: number;
  /** Present with `counts`, `standardError` or a mean over trajectories. */
  shots?: number;
  /** Shots by outcome. Bit 0 is on the right, and the last register comes first. */
  counts?: Record<string, number>;
  /** With `counts`: for each of a program's outputs that is no `bit`, the shots by its value. */
  outputs?: OutputCounts;
  /** With `memory`: each shot's key, in an order that is random and fixed by the seed. */
  memory?: string[];
  /** For each label, an entry for each time that it is passed. */
  snapshots?: Record<string, SnapshotResult[]>;
  /** Where each shard really was. */
  shards: ShardInfo[];
  /** A release may change these figures. */
  stats: Stats;
  /** `simulateMs` includes planning. `parseMs` is 0 unless the command line read a file. */
  timings: {
    parseMs: number;
    allocateMs: number;
    simulateMs: number;
    sampleMs: number;
    totalMs: number;
  };
}

/** A result whose counts are still packed. */
export type PackedResult = Omit<RunResult, 'counts'> & { counts?: Histogram };

export function toMicrosecond(milliseconds: number): number {
  return Math.round(milliseconds * 1000) / 1000;
}
