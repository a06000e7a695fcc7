import { AMPLITUDE_BYTES } from '../placement/precision.js';
import type { Placement } from '../placement/types.js';
import { bit, count } from '../plan/bits.js';
import type { Slice } from '../plan/exchange/overlap.js';
import { exchangedAmplitudes, type Exchange, type Transfer } from '../plan/exchange/transfers.js';

/** What a state has cost so far. */
export interface Stats {
  /** Trips of the state through memory. */
  passes: number;
  /** Index-bit swaps between shards. */
  exchanges: number;
  /** What those sent from one shard to another. */
  exchangedBytes: number;
  /** Where the shards are on several hosts: the exchanges that left a host. */
  exchangesBetweenHosts?: number;
}

export function noStats(spansHosts = false): Stats {
  const stats = { passes: 0, exchanges: 0, exchangedBytes: 0 };
  return spansHosts ? { ...stats, exchangesBetweenHosts: 0 } : stats;
}

/** Adds an exchange, of which these are the transfers of one slice, and gives the bytes that it sends. */
export function countExchange(
  stats: Stats,
  exchange: Exchange,
  slice: Slice,
  { precision, hosts }: Placement,
): number {
  const bytes = exchangedAmplitudes(exchange) * AMPLITUDE_BYTES[precision] * bit(count(slice.bits));
  if (bytes === 0) return 0;
  stats.exchanges++;
  stats.exchangedBytes += bytes;
  const leavesHost = ({ shard, partner }: Transfer) => hosts![shard] !== hosts![partner];
  if (hosts && exchange.some((step) => step.some(leavesHost))) stats.exchangesBetweenHosts!++;
  return bytes;
}
