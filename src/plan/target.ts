/** What a back end's kernel asks of a tile program. It mirrors the addon's TileShape. */
export interface TileShape {
  readonly minTileBits: number;
  readonly maxTileBits: number;
  readonly registerBits: number;
  /** The coordinates that lie across a CPU vector. None on a GPU. */
  readonly laneBits: number;
  /** How many low bits of a slot choose a bank of the GPU's shared memory. None on a CPU. */
  readonly bankBits: number;
}

/** The machine that a plan is for. Costs are in rotations of the whole state. */
export interface Target extends TileShape {
  /** This many of the lowest address bits are in every tile, so that it is read in whole lines. */
  readonly lowBits: number;
  readonly passCost: number;
  readonly roundCost: number;
  /** Up to 2^this amplitudes, more than the least effort in planning costs more than it saves. */
  readonly cheapBits: number;
}

/** A warp's 32 threads are the five lowest coordinates. */
export const WARP_LANE_BITS = 5;

export function gpuTarget(shape: TileShape): Target {
  // Both a line of memory and a row of banks are 128 bytes.
  return { ...shape, lowBits: shape.bankBits, passCost: 20, roundCost: 2, cheapBits: 24 };
}

/** A small state gets smaller tiles, so that every thread has some. */
export function cpuTarget(shape: TileShape, qubits: number, threads: number): Target {
  const SMALLEST_WORTH_SHARING = 12;
  const threadBits = Math.ceil(Math.log2(threads));
  const shared = Math.max(qubits - threadBits, SMALLEST_WORTH_SHARING);
  const lowBits = 5;
  return {
    ...shape,
    minTileBits: Math.max(shape.minTileBits, lowBits),
    maxTileBits: Math.min(shape.maxTileBits, shared),
    lowBits,
    passCost: 8,
    roundCost: 2.5,
    cheapBits: 19 + threadBits,
  };
}

/** How many starting points a search tries, for a state of 2^`bits` amplitudes. */
export function effortFor(target: Target, bits: number): number {
  const MOST = 32;
  return Math.min(MOST, 2 ** Math.max(0, bits - target.cheapBits));
}
