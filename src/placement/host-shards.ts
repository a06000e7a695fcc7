// Lays out a state that is larger than its GPUs. Each GPU works on its shards in two windows of a
// shard's size, and keeps as many as fit beside those. The rest are in pinned host memory.

import { MIN_LOCAL_BITS } from '../sharding.js';
import { dealShards } from './deal-shards.js';
import { MAX_SHARDS, shardsToCover, type PlacementOptions } from './options.js';
import { AMPLITUDE_BYTES, DEFAULT_PRECISION } from './precision.js';

const WINDOWS = 2;
/** Smaller shards leave more of a GPU for keeping them, but each further global bit adds stages. */
const STAGES_PER_GLOBAL_BIT = 1.1;
/** Pinned pages cannot be reclaimed, so the host keeps this share of what is free, or these bytes. */
const HOST_KEEPS = { share: 0.08, bytes: 2 * 2 ** 30 };

/** A GPU, or a rank's part of one, and the number of its host. */
export interface Worker {
  readonly usableBytes: number;
  readonly host: number;
}

export interface Paging {
  /** How many shards each worker has, and whether each shard is in host memory. */
  readonly counts: readonly number[];
  readonly inHost: readonly boolean[];
  readonly hostBytes: number;
}

/** What a host with so much free may hold for its GPUs. */
export function pinnableBytes(
  freeBytes: number,
  { hostMemory = Infinity }: PlacementOptions,
): number {
  const kept = Math.min(Math.max(HOST_KEEPS.share * freeBytes, HOST_KEEPS.bytes), freeBytes / 2);
  return Math.min(freeBytes - kept, hostMemory);
}

/** The fastest layout that fits, if any does. `hostRooms` are what each host may hold. */
export function pageOut(
  qubits: number,
  options: PlacementOptions,
  workers: readonly Worker[],
  hostRooms: readonly number[],
): Paging | undefined {
  const amplitudeBytes = AMPLITUDE_BYTES[options.precision ?? DEFAULT_PRECISION];
  const fewest = Math.min(options.shards ?? shardsToCover(workers.length), 2 ** qubits);
  const most = options.shards ? fewest : Math.min(2 ** (qubits - MIN_LOCAL_BITS), MAX_SHARDS);
  let best: (Paging & { cost: number }) | undefined;
  for (let shards = fewest; shards <= most; shards *= 2) {
    const shardBytes = Math.max(2 ** qubits / shards, 2 ** MIN_LOCAL_BITS) * amplitudeBytes;
    const used = workers.slice(0, shards);
    const counts = dealShards(shards, Array<number>(used.length).fill(1));
    const kept = used.map(({ usableBytes }) => Math.floor(usableBytes / shardBytes) - WINDOWS);
    const spilled = counts.map((count, at) => Math.max(count - kept[at], 0) * shardBytes);
    const left = [...hostRooms];
    used.forEach(({ host }, at) => (left[host] -= spilled[at]));
    const hostBytes = spilled.reduce((sum, bytes) => sum + bytes);
    if (hostBytes === 0 || Math.min(...kept, ...left) < 0) continue;
    const cost = Math.max(...spilled) * STAGES_PER_GLOBAL_BIT ** Math.log2(shards);
    if (best && best.cost <= cost) continue;
    const inHost = counts.flatMap((count, at) =>
      Array.from({ length: count }, (_, own) => own >= kept[at]),
    );
    best = { counts, inHost, hostBytes, cost };
  }
  return best;
}
