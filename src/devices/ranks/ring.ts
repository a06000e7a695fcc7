// Describes the ranks, and shows that each gets its neighbour's data by the routes of a real exchange.

import { shardsToCover } from '../../placement/options.js';
import { AMPLITUDE_BYTES } from '../../placement/precision.js';
import type { RankRoute } from '../../placement/types.js';
import { rethrowNative, type Job, type NativeState } from '../../platform/index.js';
import { createNativeState } from '../native-state.js';
import { placeAcrossRanks } from './place.js';

/** Each rank sends the lower half of a shard of this size. */
const LOCAL_BITS = 21;
const HALF = 2 ** (LOCAL_BITS - 1);

export interface RankInfo {
  readonly rank: number;
  readonly host: string;
  /** `cuda:N` or `cpu`. */
  readonly device: string;
  readonly uuid?: string;
  /** What it got from the rank before it in the ring. */
  readonly received?: {
    /** The rank whose stamp the buffer bears. */
    readonly from: number;
    /** Whether the buffer is its neighbour's, whole. */
    readonly verified: boolean;
    readonly route: RankRoute;
    readonly bytesPerSecond: number;
  };
}

export async function describeRanks(job: Job, passesRing: boolean): Promise<RankInfo[]> {
  const shards = shardsToCover(job.size);
  const qubits = Math.log2(shards) + (passesRing ? LOCAL_BITS : 0);
  const { placement, surveys } = await placeAcrossRanks(
    job,
    qubits,
    { shards, hostMemory: 0 },
    true,
  );
  const ranks = surveys.map(({ host, gpu }, rank) =>
    gpu && placement.backend === 'cuda'
      ? { rank, host, device: `cuda:${gpu.id}`, uuid: gpu.uuid }
      : { rank, host, device: 'cpu' },
  );
  if (!passesRing) return ranks;
  const native = await createNativeState(placement, LOCAL_BITS);
  try {
    const firstShards = ranks.map(({ rank }) => placement.ranks!.owners.indexOf(rank));
    const own = await passRing(job, native, firstShards);
    const all = await native.gather(JSON.stringify(own));
    return ranks.map((info, rank) => ({ ...info, received: JSON.parse(all[rank]) as typeof own }));
  } catch (error) {
    return rethrowNative(error);
  } finally {
    await native.dispose();
  }
}

async function passRing({ rank, size }: Job, native: NativeState, shards: readonly number[]) {
  const stamped = (by: number) => new Float64Array(2 * HALF).map((_, at) => at * size + by);
  const rows = shards.flatMap((shard, at) => [shard, shards[(at + 1) % size], HALF - 1, 0, HALF]);
  const step = Float64Array.from(rows);
  // The first trip opens the routes, and the second is timed and checked.
  native.transfer(step, 0);
  native.write(shards[rank], 0, stamped(rank));
  await native.synchronize();
  const startedAt = performance.now();
  native.transfer(step, 0);
  await native.synchronize();
  const seconds = (performance.now() - startedAt) / 1000;

  const found = new Float64Array((await native.readOwn(shards[rank], HALF, HALF)).buffer);
  const neighbour = (rank + size - 1) % size;
  return {
    from: found[0],
    verified: stamped(neighbour).every((value, at) => value === found[at]),
    route: (await native.routes())[neighbour],
    bytesPerSecond: (2 * HALF * AMPLITUDE_BYTES.f64) / seconds,
  };
}
