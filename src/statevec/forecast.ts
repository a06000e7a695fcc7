// What running gates would cost. It takes the stages of a real run, and hands them to no device.

import type { Gate } from '../circuit/gates.js';
import { AMPLITUDE_BYTES } from '../placement/precision.js';
import type { Placement, ShardInfo } from '../placement/types.js';
import { bit, count } from '../plan/bits.js';
import { transfersOf, type Transfer } from '../plan/exchange/transfers.js';
import type { Layout } from '../plan/layout.js';
import type { SwapStep } from '../plan/schedule/steps.js';
import type { Pass } from '../plan/stage.js';
import { nextTurn } from '../platform/index.js';
import { NETWORKS, type Network } from '../sharding.js';
import { describeShards, plannerFor } from './sharded-state.js';
import { countExchange, noStats, type Stats } from './stats.js';

/** In bytes a second. */
export interface Speeds {
  /** One way over one link: a GPU's link to the switch, or that between two GPUs of a mesh. */
  readonly link: number;
  /** Of one device's memory, reads and writes together. */
  readonly memory: number;
}

export interface StageCost {
  /** The bytes of the exchange that starts it. The first stage has none. */
  exchangedBytes: number;
  passes: number;
}

/** The time that moving the bytes takes. Arithmetic and latency are left out. */
export interface Estimate {
  passSeconds: number;
  exchangeSeconds: Record<Network, number>;
}

export interface Forecast {
  readonly shards: readonly ShardInfo[];
  readonly stats: Stats;
  readonly stages: StageCost[];
  readonly estimate?: Estimate;
}

/** Plans batches of gates in turn from |0...0>. There is an estimate if speeds are given. */
export async function forecast(
  batches: readonly (readonly Gate[])[],
  qubits: number,
  placement: Placement,
  { speeds, signal }: { speeds?: Speeds; signal?: AbortSignal } = {},
): Promise<Forecast> {
  const planner = plannerFor(qubits, placement);
  const stats = noStats();
  const stages: StageCost[] = [{ exchangedBytes: 0, passes: 0 }];
  const timer = speeds && new Timer(placement, planner.layout, speeds);
  for (const gates of batches) {
    for (const { swap, exchange, passes } of planner.gates(gates)) {
      const exchangedBytes = countExchange(stats, exchange, placement.precision);
      if (exchangedBytes > 0) stages.push({ exchangedBytes, passes: 0 });
      if (swap) timer?.addSwap(swap);
      for (const pass of passes) {
        if (pass.kind === 'clear') continue;
        stats.passes++;
        stages[stages.length - 1].passes++;
        timer?.addPass(pass);
        // Lets an interrupt be seen.
        await nextTurn();
        signal?.throwIfAborted();
      }
    }
  }
  const devices = placement.shardDevices.map((id) => (placement.backend === 'cpu' ? -1 : id));
  const shards = describeShards(devices, qubits, placement);
  return { shards, stats, stages, ...(timer && { estimate: timer.estimate }) };
}

/** Work that runs at once takes as long as the busiest memory or link needs for its part. */
class Timer {
  readonly estimate: Estimate = { passSeconds: 0, exchangeSeconds: { switch: 0, 'full-mesh': 0 } };

  constructor(
    private readonly placement: Placement,
    private readonly layout: Layout,
    private readonly speeds: Speeds,
  ) {}

  addPass({ shards, written }: Pass): void {
    const busy = new Busy();
    const seconds =
      (2 * written * AMPLITUDE_BYTES[this.placement.precision]) /
      shards.length /
      this.speeds.memory;
    for (const shard of shards) busy.add(this.placement.shardDevices[shard], seconds);
    this.estimate.passSeconds += busy.longest;
  }

  addSwap(swap: SwapStep): void {
    const { localBits, globalBits } = this.layout;
    for (const network of NETWORKS) {
      for (const step of transfersOf(swap, localBits, globalBits, network)) {
        this.estimate.exchangeSeconds[network] += this.secondsOf(step, network);
      }
    }
  }

  private secondsOf(step: readonly Transfer[], network: Network): number {
    const { shardDevices } = this.placement;
    const [memories, links] = [new Busy(), new Busy()];
    const send = (from: number, to: number, bytes: number) => {
      memories.add(from, (2 * bytes) / this.speeds.memory);
      const link = network === 'switch' ? from : `${from} ${to}`;
      if (from !== to) links.add(link, bytes / this.speeds.link);
    };
    for (const { shard, partner, free } of step) {
      send(shardDevices[shard], shardDevices[partner], this.bytesOf(free));
      send(shardDevices[partner], shardDevices[shard], this.bytesOf(free));
    }
    return Math.max(memories.longest, links.longest);
  }

  private bytesOf(free: number): number {
    return bit(count(free)) * AMPLITUDE_BYTES[this.placement.precision];
  }
}

/** The seconds for which each of several things is busy. */
class Busy {
  longest = 0;
  private readonly seconds = new Map<number | string, number>();

  add(thing: number | string, seconds: number): void {
    const total = (this.seconds.get(thing) ?? 0) + seconds;
    this.seconds.set(thing, total);
    this.longest = Math.max(this.longest, total);
  }
}
