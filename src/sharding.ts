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
