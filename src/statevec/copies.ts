// Copies of a state, kept beside it on its devices for as long as there is room.

import { OutOfMemoryError } from '../errors.js';
import { usableBytesOf } from '../placement/gpu-sets.js';
import { AMPLITUDE_BYTES } from '../placement/precision.js';
import { processorOf } from '../placement/speeds.js';
import type { Placement } from '../placement/types.js';
import { count } from '../plan/bits.js';
import type { Layout } from '../plan/layout.js';
import { hostFor, loadAddon, rethrowNative, surveyHost } from '../platform/index.js';
import type { ShardedState } from './sharded-state.js';

/** Copies take at most this share of what is free, which leaves room for sampling and results. */
const SHARE_OF_FREE_MEMORY = 0.5;
/** Until the copies pass this size, the devices are not asked how much they have free. */
const UNSURVEYED_BYTES = 4 * 2 ** 20;

/** A state as it was. It is good until its slot is used again. */
export interface Copy {
  readonly slot: number;
  readonly layout: Layout;
}

/** Numbered slots for copies of one state. A slot keeps its memory for its next use. */
export class Copies {
  /** What each slot takes beside one shard. */
  private readonly slotBytes = new Map<number, number>();
  private roomPerShard: number | undefined;

  /** `bytes` is the room for all the copies. By default it follows from the free memory. */
  constructor(
    private readonly state: ShardedState,
    bytes?: number,
  ) {
    if (bytes !== undefined) this.roomPerShard = bytes / state.shards.length;
  }

  /** Copies the amplitudes that are awake. Resolves to nothing if they do not fit. */
  async keep(slot: number): Promise<Copy | undefined> {
    const { native, layout, placement } = this.state;
    if (layout.isPaged) return undefined;
    const held = this.slotBytes.get(slot) ?? 0;
    const needed = 2 ** count(layout.awakeLocalBits) * AMPLITUDE_BYTES[placement.precision];
    const others = [...this.slotBytes.values()].reduce((sum, bytes) => sum + bytes, -held);
    if (needed > held && !(await this.hasRoomFor(others + needed))) return undefined;
    try {
      const shards = new Float64Array(layout.awakeShards());
      await native.copyOut(slot, layout.awakeLocalBits, shards).catch(rethrowNative);
    } catch (error) {
      if (!(error instanceof OutOfMemoryError)) throw error;
      // Something else has taken the memory since the survey.
      this.roomPerShard = others;
      this.slotBytes.set(slot, 0);
      return undefined;
    }
    this.slotBytes.set(slot, Math.max(held, needed));
    return { slot, layout };
  }

  restore({ slot, layout }: Copy): void {
    this.state.native.copyBack(slot, layout.awakeLocalBits, new Float64Array(layout.awakeShards()));
    this.state.planner.restart(layout);
  }

  /** Frees every slot. */
  drop(): void {
    if (this.slotBytes.size > 0) this.state.native.dropCopies();
    this.slotBytes.clear();
  }

  private async hasRoomFor(bytesPerShard: number): Promise<boolean> {
    const { shards } = this.state;
    if (this.roomPerShard === undefined) {
      const allowed = allowedBytesPerShard(this.state);
      if (bytesPerShard * shards.length <= UNSURVEYED_BYTES)
        return bytesPerShard <= SHARE_OF_FREE_MEMORY * allowed;
      const free = Math.min(await freeBytesPerShard(this.state), allowed);
      this.roomPerShard = SHARE_OF_FREE_MEMORY * free;
    }
    return bytesPerShard <= this.roomPerShard;
  }
}

/** What `gpuMemory` leaves beside the shards. */
function allowedBytesPerShard({ placement, layout }: ShardedState): number {
  const { backend, precision, shardDevices } = placement;
  if (backend !== 'cuda' || placement.gpuMemory === undefined) return Infinity;
  const loads = new Map<number, number>();
  for (const shard of shardDevices.keys()) {
    const gpu = processorOf(placement, shard);
    loads.set(gpu, (loads.get(gpu) ?? 0) + 1);
  }
  const room = usableBytesOf({ freeBytes: Infinity }, placement);
  return room / Math.max(...loads.values()) - 2 ** layout.localBits * AMPLITUDE_BYTES[precision];
}

/** The fullest device decides. */
async function freeBytesPerShard(state: ShardedState): Promise<number> {
  const { backend, shardDevices, ranks } = state.placement;
  if (ranks) return freeBytesAmongRanks(state, ranks);
  if (backend !== 'cuda') return hostFor(backend, surveyHost()).freeBytes / shardDevices.length;
  const shares = [...new Set(shardDevices)].map(async (device) => {
    const { freeBytes } = await loadAddon().openGpu(device).catch(rethrowNative);
    return freeBytes / shardDevices.filter((other) => other === device).length;
  });
  return Math.min(...(await Promise.all(shares)));
}

/** Ranks may share a host or a GPU, and all must come to the same figure. */
async function freeBytesAmongRanks(
  state: ShardedState,
  { job, owners }: NonNullable<Placement['ranks']>,
) {
  const { backend, shardDevices } = state.placement;
  const shard = owners.indexOf(job.rank);
  const gpu =
    backend === 'cuda' && shard >= 0
      ? await loadAddon().openGpu(shardDevices[shard]).catch(rethrowNative)
      : undefined;
  const { freeBytes } = gpu ?? surveyHost();
  const pools = await state.team.gather({
    name: `${job.hostNames[job.rank]} ${gpu?.uuid}`,
    freeBytes,
  });
  const shardsIn = (name: string) => owners.filter((rank) => pools[rank].name === name).length;
  return Math.min(
    ...[...new Set(owners)].map((rank) => pools[rank].freeBytes / shardsIn(pools[rank].name)),
  );
}
