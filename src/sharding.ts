// What the planner and the devices must agree on.

/** The fewest address bits of a shard: room for the largest GPU tile, and for the widest gate. */
export const MIN_LOCAL_BITS = 13;

/** The orders in which the transfers of an exchange may go. */
export const NETWORKS = ['switch', 'full-mesh'] as const;
export type Network = (typeof NETWORKS)[number];

/** What a back end's kernel asks of a tile program. */
export interface TileShape {
  readonly minTileBits: number;
  readonly maxTileBits: number;
  readonly registerBits: number;
  /** The coordinates that lie across a CPU vector. None on a GPU. */
  readonly laneBits: number;
  /** How many low bits of a slot choose a bank of the GPU's shared memory. None on a CPU. */
  readonly bankBits: number;
  readonly pauliTileBits: number;
}

/** The most pages of a state that is partly in host memory. */
const MAX_PAGE_TABLE_BITS = 16;
/** The fewest address bits of such a page, which keeps the lowest bits of a tile out of exchanges. */
const MIN_PAGE_BITS = 5;

/** How many of a shard's highest address bits number its pages. One exchange swaps no more. */
export function pageNumberBits(localBits: number, globalBits: number): number {
  return Math.min(globalBits, MAX_PAGE_TABLE_BITS - globalBits, localBits - MIN_PAGE_BITS);
}
