// What every way of simulating gives.

import type { ObservableLike } from '../circuit/observable.js';
import type { Monitor } from '../control/monitor.js';
import type { Precision } from '../placement/precision.js';
import type { ShardInfo } from '../placement/types.js';
import type { IndexedAmplitude, LikelyOutcome } from '../statevec/observe/outcomes.js';
import type { Stats } from '../statevec/stats.js';
import type { RunContext } from './context.js';
import type { Histogram } from './shots/counts.js';

/** One observable, or an array of them. */
export type Observables = ObservableLike | readonly ObservableLike[];

/** One value for one observable, and an array of them for an array. */
type ForEach<Asked, Value> = Asked extends ObservableLike ? Value : Value[];

/** The derivative by each real parameter. */
export type Gradient = Record<string, number>;

/** For each output, the shots by its value. */
export type OutputCounts = Record<string, Record<string, number>>;

/** What was read from the state before the final measurements. */
export interface StateOutputs<Asked extends Observables = Observables> {
  /** In the order asked. An index above 2^53 is a string. */
  amplitudes?: IndexedAmplitude[];
  /** One for each value of the qubits that were named, the first least significant. */
  probabilities?: number[];
  /** Likeliest first, with qubit 0 on the right. */
  mostLikely?: LikelyOutcome[];
  /** An array for an array of observables, as is `gradient`. */
  expectation?: ForEach<Asked, number>;
  /** Present where shots branch, which makes `expectation` their mean. */
  standardError?: ForEach<Asked, number>;
  /** The derivative of `expectation` by each real parameter. */
  gradient?: ForEach<Asked, Gradient>;
}

/** What a run found, as plain JSON. A field that was not asked for is absent. */
export interface RunResult<Asked extends Observables = Observables> extends StateOutputs<Asked> {
  /** All that the circuit declares, stored or not. */
  qubits: number;
  precision: Precision;
  backend: 'cpu' | 'cuda';
  /** Present with `shots`. */
  seed?: number;
  /** Present with `counts` or `standardError`. */
  shots?: number;
  /** Shots by outcome. Bit 0 is on the right, and the last register comes first. */
  counts?: Record<string, number>;
  /** With `counts`: for each of a program's outputs that is no `bit`, the shots by its value. */
  outputs?: OutputCounts;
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

/** A way of simulating. It is made for the `ResultTable` of one request, or for several. */
export interface Method {
  /** Fills the tables. Whatever happens, it leaves nothing allocated. */
  answer(context: RunContext, monitor: Monitor): Promise<void>;
}

export function toMicrosecond(milliseconds: number): number {
  return Math.round(milliseconds * 1000) / 1000;
}
