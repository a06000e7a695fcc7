import type { TileShape } from '../sharding.js';

/** Rough times, in units of one rotation of the whole state. */
export interface Costs {
  readonly controlledNot: number;
  /** Any 2x2 matrix, and any 4x4 one. */
  readonly matrix: number;
  readonly pairMatrix: number;
  readonly round: number;
  readonly pass: number;
}

/** What it costs that the shards are apart. Times are in the units of `Costs`, on each device. */
export interface LinkCosts {
  /** For each global bit: the time for a device to send all that it holds across that bit. */
  readonly exchange: readonly number[];
  /** The global bits that choose among devices, as a mask of a shard's number. */
  readonly deviceBits: number;
  /** The same for those that choose among hosts. */
  readonly hostBits: number;
  /** Whether an exchange can run beside passes. */
  readonly overlaps: boolean;
  /** The time for the shards in host memory to come to the GPUs and go back, once in each stage. */
  readonly trip: number;
}

/** The machine that a plan is for. */
export interface Target extends TileShape {
  /** This many of the lowest address bits are in every tile, so that it is read in whole lines. */
  readonly lowBits: number;
  /** Operations with targets in one pass. It keeps the program in the cache, and the search short. */
  readonly maxPassOperations: number;
  readonly costs: Costs;
  /** Up to 2^this amplitudes, more than the least effort in planning costs more than it saves. */
  readonly cheapBits: number;
  /** Absent if one device holds all the shards. */
  readonly links?: LinkCosts;
}

const GATE_COSTS = { controlledNot: 0.5, matrix: 2, pairMatrix: 3.7 };

/** A warp's 32 threads are the five lowest coordinates. */
export const WARP_LANE_BITS = 5;

/** With no more shared memory than this for a block, two of the largest tiles do not fit together. */
const LITTLE_SHARED_BYTES = 100 * 1024;

export function gpuTarget(shape: TileShape, sharedBytes = Infinity): Target {
  const tileBits = sharedBytes > LITTLE_SHARED_BYTES ? shape.maxTileBits : shape.minTileBits;
  const sized = { ...shape, minTileBits: tileBits, maxTileBits: tileBits };
  const costs = { ...GATE_COSTS, round: 2, pass: 20 };
  // Both a line of memory and a row of banks are 128 bytes.
  return { ...sized, lowBits: shape.bankBits, maxPassOperations: 192, costs, cheapBits: 24 };
}

/** A small state gets smaller tiles, so that every thread has some. */
export function cpuTarget(shape: TileShape, qubits: number, threads: number): Target {
  const MIN_WORTH_SHARING = 12;
  const threadBits = Math.ceil(Math.log2(threads));
  const shared = Math.max(qubits - threadBits, MIN_WORTH_SHARING);
  const lowBits = 5;
  return {
    ...shape,
    minTileBits: Math.max(shape.minTileBits, lowBits),
    maxTileBits: Math.min(shape.maxTileBits, shared),
    lowBits,
    maxPassOperations: 192,
    costs: { ...GATE_COSTS, round: 2.5, pass: 8 },
    cheapBits: 19 + threadBits,
  };
}

/** The wires of a superoperator on two qubits. */
export const SUPEROPERATOR_BITS = 4;

/** As in native/kernels/cuda/device_pass.hpp. */
const MAX_GPU_SUPEROPERATORS = 8;

/** The same machine for real passes, which have room for a superoperator in their registers. */
export function realTarget(target: Target): Target {
  const registerBits = Math.max(target.registerBits, SUPEROPERATOR_BITS);
  return {
    ...target,
    registerBits,
    maxPassOperations: target.laneBits === 0 ? MAX_GPU_SUPEROPERATORS : target.maxPassOperations,
    minTileBits: Math.max(target.minTileBits, target.laneBits + registerBits),
  };
}

/**
 * How many address bits are to number the slices of an exchange, for shards of 2^`bits` amplitudes.
 * Eight slices leave an eighth of the work unhidden, and small shards have too few tiles for that.
 */
export function sliceBitsFor({ maxTileBits }: Target, bits: number): number {
  return [1, 4, 7].filter((least) => bits - maxTileBits >= least).length;
}

const MAX_EFFORT = 32;

/** How many starting points a search tries, for a state of 2^`bits` amplitudes. */
export function effortFor(target: Target, bits: number): number {
  return Math.min(MAX_EFFORT, 2 ** Math.max(0, bits - target.cheapBits));
}

/** Tiles and rounds come out no better with more, and the device waits for the first pass's. */
const MAX_TILE_EFFORT = 8;

export function tileEffortFor(target: Target, bits: number): number {
  return Math.min(MAX_TILE_EFFORT, effortFor(target, bits));
}
