import { AMPLITUDE_BYTES, type Precision } from '../placement/precision.js';
import { exchangedAmplitudes, type Exchange } from '../plan/exchange/transfers.js';

/** What a state has cost so far. */
export interface Stats {
  /** Trips of the state through memory. */
  passes: number;
  /** Index-bit swaps between shards. */
  exchanges: number;
  /** What those sent from one shard to another. */
  exchangedBytes: number;
}

export function noStats(): Stats {
  return { passes: 0, exchanges: 0, exchangedBytes: 0 };
}

/** Adds an exchange to the `stats`, and gives the bytes that it sends. */
export function countExchange(stats: Stats, exchange: Exchange, precision: Precision): number {
  const bytes = exchangedAmplitudes(exchange) * AMPLITUDE_BYTES[precision];
  if (bytes > 0) stats.exchanges++;
  stats.exchangedBytes += bytes;
  return bytes;
}
