// The addon's part in batches, as native/addon/native_batch.cpp defines it.

import type { Precision } from '../placement/precision.js';
import type { Backend } from '../placement/types.js';

/** What selects a kernel. */
export interface KernelSpec {
  readonly backend: Backend;
  readonly precision: Precision;
  readonly instructionSet: string;
}

/** A compiled program. Only the addon can look into its handle. */
export interface NativeProgram {
  readonly handle: unknown;
  readonly passes: number;
}

/** Some of the shots of some points of one program. */
export interface NativeTask {
  readonly program: unknown;
  /**
   * The seed, the first point's number, how many points, the shots of each, the first and the end of
   * this task's shots, the number of chunks that teams take those in, and the stream.
   */
  readonly range: Float64Array;
  /** For each point: its inputs, and each observable's weight if the gradient is weighted. */
  readonly values: Float64Array;
  readonly weights?: Float64Array;
  /** The state to start from, in place of |0...0>. */
  readonly start?: Float64Array;
}

/** As `Results` in native/batch/job.hpp. */
export interface NativeResults {
  readonly moments: Float64Array;
  readonly exact: Float64Array;
  readonly records: Uint32Array;
}

/** Runs jobs in order on a thread of its own: on one GPU, or on some cores. */
export interface NativeRunner {
  run(tasks: readonly NativeTask[]): Promise<NativeResults>;
  /** Makes the running job and all later ones reject. */
  abandon(): void;
  dispose(): Promise<void>;
}

export interface NativeBatch {
  /** `sharedBytes` is what a block may have on the GPUs. `searches` looks for fewer passes. */
  compile(
    words: Uint32Array,
    numbers: Float64Array,
    spec: KernelSpec & { sharedBytes: number },
    searches: boolean,
  ): NativeProgram;
  /** On the caller's thread. */
  runAtOnce(tasks: readonly NativeTask[], spec: KernelSpec): NativeResults;
  Runner: new (
    spec: KernelSpec & { device: number; threads: number; memoryBytes: number },
  ) => NativeRunner;
}

/** As in native/kernels/random.hpp. */
export interface NativeRandom {
  binomial(trials: number, chance: number, key: number, event: number, part: number): number;
  keyAfter(key: number, event: number, branch: number): number;
  keyOfPoint(seed: number, point: number, stream: number): number;
  /** Rows of a reading that may be wrong, and the chance that its own must exceed for that. */
  readoutCandidates(key: number, lot: number, readings: number, bound: number): Float64Array;
}
