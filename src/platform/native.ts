// The addon's surface, as native/addon defines it. Tables of numbers are passed row by row.

import type { Amplitudes } from '../placement/precision.js';
import type { Gpu, GpuSurvey, NativeSharing, RankRoute } from '../placement/types.js';
import type { TileShape } from '../sharding.js';
import type { KernelSpec, NativeBatch, NativeRandom } from './native-batch.js';

export interface NativeStateSpec extends KernelSpec {
  readonly localBits: number;
  /** The GPU of each shard. */
  readonly devices: Float64Array;
  readonly threads: number;
  readonly sharing?: NativeSharing;
  /** Whether `synchronize` is to say when the devices did what. */
  readonly isTimed?: boolean;
  /** For GPUs that work on more than they hold: 1 for each shard in host memory, and the bits of a page. */
  readonly paging?: { readonly isInHost: Float64Array; readonly pageBits: number };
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
  /** Runs on the tiles whose address has the `sliceBits` of `slice`, once transfers have left those. */
  runPass(
    words: Uint32Array,
    numbers: Float64Array,
    shards: Float64Array,
    sliceBits: number,
    slice: number,
  ): void;
  /** The matrix is given column by column. */
  applyWideGate(
    positions: Float64Array,
    matrix: Amplitudes,
    free: number,
    fixed: number,
    shards: Float64Array,
  ): void;
  /**
   * Rows of shard, partner, free bits (alike in all), the shard's fixed bits and the partner's. Memory
   * at which one of the local bits `asleep` is 1 holds nothing, and may be moved too.
   */
  transfer(step: Float64Array, asleep: number): void;
  clear(free: number, fixed: number, shards: Float64Array): void;
  /**
   * Copies the amplitudes at the addresses `free` to a numbered slot on the same devices,
   * which is kept for its next use. If a GPU has no room, it rejects and the state is unharmed. The
   * host's room is the caller's to check.
   */
  copyOut(slot: number, free: number, shards: Float64Array): Promise<void>;
  copyBack(slot: number, free: number, shards: Float64Array): void;
  dropCopies(): void;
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
  /**
   * The reduced density matrix of the bits `kept`, as one term for each process that has any of the
   * shards. Only the diagonal and what lies below it are to be read.
   */
  traceOut(kept: number, traced: number, shards: Float64Array): Promise<Float64Array>;
  /** The index of each shot, or none at all if too few clocks tick before the horizon. */
  sample(spec: NativeSampleSpec): Promise<Float64Array>;
  /** Bytes of a shard of this process's. Ranks need not call it alike, nor `write` and `drain`. */
  readOwn(shard: number, start: number, count: number): Promise<Uint8Array<ArrayBuffer>>;
  /** Resolves when this process's queue of commands is empty. */
  drain(): Promise<void>;
  /** For a shared state: unless all ranks give the same number, its next promise rejects. */
  expect(digest: number): void;
  /** For a shared state: every rank's text, and the route to every rank. */
  gather(own: string): Promise<string[]>;
  routes(): Promise<RankRoute[]>;
  /** For a shared state: why GPUs exchange through the host. Empty if there is nothing to say. */
  whyStaged(): Promise<string>;
  /**
   * Resolves when the devices have finished. A timed state gives rows of what they did since the last
   * call: 0 for a pass or 1 for a transfer, and its start and end in ms on the engine's clock.
   */
  synchronize(): Promise<Float64Array>;
  /**
   * Drops the queued commands and ends the running one early, except for what a GPU has already been
   * given. Promises that are pending, and later ones but that of `dispose`, reject with the code
   * `abandoned`. It may be called at any time, and does nothing to a shared state.
   */
  abandon(): void;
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

/** What a rank tells the others when it ends. */
export interface Farewell {
  readonly rank: number;
  readonly status: number;
  /** Whether it failed only because another rank did. */
  readonly isConsequence: boolean;
  readonly message: string;
}

export interface NativeRanks {
  /** Starts MPI through the library at `path`. Gives this rank and the number of ranks. */
  join(path: string): Int32Array;
  /** Every rank's text. A channel takes one call at a time. */
  gather(channel: number, own: string): Promise<string[]>;
  announce(status: number, isConsequence: boolean, message: string): void;
  /** Those that have come so far. */
  farewells(): Farewell[];
  /** Ends MPI, once every rank has announced its end. */
  finish(): void;
  countGpus(): Promise<number>;
}

/** As in native/kernels/eigenvalues.hpp. */
export interface NativeEigenvalues {
  /** From the row `high` down to `low`. */
  reduceRows(matrix: Float64Array, high: number, low: number): void;
  ofTridiagonal(matrix: Float64Array): Float64Array;
}

/** What the native addon and the WebAssembly build both have. */
export interface Engine {
  readonly batch: NativeBatch;
  readonly random: NativeRandom;
  readonly eigenvalues: NativeEigenvalues;
  cpuInstructionSets(): string[];
  /** Needs no device. */
  tileShape(spec: KernelSpec): TileShape;
  NativeState: new (spec: NativeStateSpec) => NativeState;
}

export interface Addon extends Engine {
  readonly ranks: NativeRanks;
  readonly batch: NativeBatch & {
    /** A copy that tasks can use without another, or nothing if a number is not finite. */
    copyFinite(numbers: Float64Array, threads: number): Float64Array | undefined;
  };
  /**
   * Makes no context, so free memory is an estimate. Rejects, with the reason, where CUDA cannot
   * start: with the code `absent` if the machine has no driver or no GPU.
   */
  surveyGpus(thorough: boolean): Promise<GpuSurvey>;
  /** Makes a context on a GPU and loads the kernels. Rejects, with the reason, if it cannot be used. */
  openGpu(id: number): Promise<Gpu>;
  connectGpus(ids: Float64Array): Promise<Link[]>;
  /** Between GPUs, or with -1 for the host at one end. */
  measureCopy(from: number, to: number, bytes: number): Promise<CopySpeed>;
}

/** An addon that `isExpected` is one that this machine should have, so its lack is worth a note. */
export type AddonSearch =
  | { readonly addon: Addon; readonly error?: undefined; readonly isExpected?: undefined }
  | { readonly addon?: undefined; readonly error: Error; readonly isExpected: boolean };

/** The WebAssembly build, as scripts/release/wasm.js packs it. */
export interface WasmBuild {
  /** In base 64. */
  readonly binary: string;
  /** What each thread's worker runs. */
  readonly threadScript: string;
  createModule(settings: object): { emnapiInit(options: { context: unknown }): unknown };
  createContext(options: object): unknown;
}

/** What the WebAssembly build needs of its surroundings. */
export interface WasmSystem {
  readonly isBuilt: boolean;
  load(): WasmBuild;
  /** Gives the function that posts a message to it. */
  startWorker(
    script: string,
    name: string,
    listeners: { onMessage: (data: unknown) => void; onError: (error: unknown) => void },
  ): (message: unknown) => void;
}
