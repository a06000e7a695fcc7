// The addon's surface, as native/addon defines it. Tables of numbers are passed row by row.

import type { GpuSurvey, Precision } from './placement-types.js';

/** Interleaved amplitudes in a state's precision: re, im, re, im, ... */
export type Amplitudes = Float32Array | Float64Array;

/** What selects a kernel. */
export interface KernelSpec {
  readonly backend: 'cpu' | 'cuda';
  readonly precision: Precision;
  readonly instructionSet: string;
}

export interface NativeStateSpec extends KernelSpec {
  readonly localBits: number;
  /** The GPU of each shard. */
  readonly devices: Float64Array;
  readonly threads: number;
}

export interface NativeSampleSpec {
  readonly shots: number;
  /** Whole numbers, which are hashed into the key of every clock. */
  readonly key: Float64Array;
  readonly horizon: number;
  /** Turns a stored amplitude's squared magnitude into a probability. */
  readonly weight: number;
  /** The local address bits over which amplitudes are stored, and what each adds to an index. */
  readonly free: number;
  readonly indexColumns: Float64Array;
  /** Rows of a shard and the index of its first amplitude. */
  readonly shards: Float64Array;
}

/** As in native/kernels/pauli_pass.hpp. */
export interface NativePauliSpec {
  readonly basis: Float64Array;
  readonly outer: number;
  readonly absent: number;
  readonly destination: number;
  /** Rows of flips, signs, outer signs, 1 if imaginary, and weight. */
  readonly terms: Float64Array;
  readonly shards: Float64Array;
}

/**
 * The shards of one state, whose memory starts out undefined. Commands run in order, on a thread of
 * the state's own. If one that returns nothing fails, every later promise rejects with its error.
 */
export interface NativeState {
  /** The GPU that the driver reports for each shard's memory, or -1 for the host. */
  locateShards(): Promise<Int32Array>;
  runPass(words: Uint32Array, numbers: Float64Array, shards: Float64Array): void;
  /** The matrix is given column by column. */
  applyWideGate(
    positions: Float64Array,
    matrix: Amplitudes,
    free: number,
    fixed: number,
    shards: Float64Array,
  ): void;
  /** Rows of shard, partner, free bits (alike in all), the shard's fixed bits and the partner's. */
  transfer(step: Float64Array): void;
  clear(free: number, fixed: number, shards: Float64Array): void;
  /**
   * Copies the amplitudes at the addresses `free` to a numbered spare buffer on the same devices,
   * which is kept for its next use. If a GPU has no room, it rejects and the state is unharmed. The
   * host's room is the caller's to check.
   */
  save(spare: number, free: number, shards: Float64Array): Promise<void>;
  restore(spare: number, free: number, shards: Float64Array): void;
  dropSpares(): void;
  write(shard: number, start: number, amplitudes: Amplitudes): void;
  /** Rows of shard, start and count. */
  read(ranges: Float64Array): Promise<Amplitudes>;
  /** For each shard, and each value of the region's free bits `chosen`, the sum of squared magnitudes. */
  weigh(free: number, fixed: number, shards: Float64Array, chosen: number): Promise<Float64Array>;
  /**
   * Rows of index and probability, for a random `share` of the states more likely than `floor`. No
   * more than `horizon` of them are expected.
   */
  listLikely(
    spec: Omit<NativeSampleSpec, 'shots'> & { floor: number; share: number },
  ): Promise<Float64Array>;
  /** For each shard, each term's sum; none if there is a destination. */
  runPaulis(spec: NativePauliSpec): Promise<Float64Array>;
  /** For each shard, the real and imaginary parts of <this|other>. The other state must be idle. */
  overlap(other: NativeState, free: number, shards: Float64Array): Promise<Float64Array>;
  /** The index of each shot, or none at all if too few clocks tick before the horizon. */
  sample(spec: NativeSampleSpec): Promise<Float64Array>;
  synchronize(): Promise<void>;
  dispose(): Promise<void>;
}

/** How GPUs `a` and `b` exchange: by the fastest route that carried a test pattern unharmed. */
export interface Link {
  readonly a: number;
  readonly b: number;
  readonly route: 'direct' | 'peer-copies' | 'host';
  readonly hasPeerAccess: boolean;
}

export interface CopySpeed {
  readonly bytesPerSecond: number;
  /** Whether the bytes that arrived are those that were sent. */
  readonly verified: boolean;
}

export interface Addon {
  cpuInstructionSets(): string[];
  /** Needs no device. */
  tileShape(spec: KernelSpec): {
    minTileBits: number;
    maxTileBits: number;
    registerBits: number;
    laneBits: number;
    bankBits: number;
  };
  /** Rejects, with the reason, where CUDA cannot start. */
  surveyGpus(thorough: boolean): Promise<GpuSurvey>;
  connectGpus(ids: Float64Array): Promise<Link[]>;
  /** Between GPUs, or with -1 for the host at one end. */
  measureCopy(from: number, to: number, bytes: number): Promise<CopySpeed>;
  NativeState: new (spec: NativeStateSpec) => NativeState;
}
