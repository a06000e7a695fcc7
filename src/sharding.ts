// What the planner and the devices must agree on.

/** The fewest address bits of a shard: room for the largest GPU tile, and for the widest gate. */
export const MIN_LOCAL_BITS = 13;

/** The orders in which the transfers of an exchange may go. */
export const NETWORKS = ['switch', 'full-mesh'] as const;
export type Network = (typeof NETWORKS)[number];
