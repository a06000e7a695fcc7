// What running gates would cost. It takes the steps of a real run, and hands them to no device.

import { setImmediate } from 'node:timers/promises';
import type { Gate } from '../circuit/gate.js';
import type { Placement, ShardInfo } from '../devices/placement-types.js';
import { AMPLITUDE_BYTES } from '../devices/precision.js';
import { bit, count } from '../plan/bits.js';
import { Layout } from '../plan/layout.js';
import { planGates } from '../plan/plan.js';
import type { SwapStep } from '../plan/steps.js';
import { scheduleSwap, type Transfer } from '../plan/transfers.js';
import { NETWORKS, type Network } from '../sharding.js';
import { submit, type Destination } from './execute.js';
import { describeShards, noStats, targetFor, type Stats } from './store.js';

/** In bytes a second. */
export interface Speeds {
  /** One way over one link: a GPU's link to the switch, or that between two GPUs of a mesh. */
  readonly link: number;
  /** Of one device's memory, reads and writes together. */
  readonly memory: number;
}

export interface Stage {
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
  readonly stages: Stage[];
  readonly estimate?: Estimate;
}

const ignore = () => undefined;
/** Takes every command, and does nothing. */
export const NO_DEVICE = {
  runPass: ignore,
  applyWideGate: ignore,
  clear: ignore,
  transfer: ignore,
};

/** Plans batches of gates in turn from |0...0>. There is an estimate if speeds are given. */
export async function forecast(
  batches: readonly (readonly Gate[])[],
  qubits: number,
  placement: Placement,
  { speeds, signal }: { speeds?: Speeds; signal?: AbortSignal } = {},
): Promise<Forecast> {
  const layout = new Layout(qubits, Math.log2(placement.shardDevices.length));
  const target = targetFor(qubits, placement);
  const stats = noStats();
  const destination: Destination = { native: NO_DEVICE, layout, target, placement, stats };
  const stages: Stage[] = [{ exchangedBytes: 0, passes: 0 }];
  const timer = speeds && new Timer(placement, layout, speeds);
  function* steps() {
    for (const gates of batches) yield* planGates(gates, layout, target);
  }
  for (const step of steps()) {
    const before = { ...stats };
    submit(step, destination);
    if (stats.exchanges > before.exchanges) {
      stages.push({ exchangedBytes: stats.exchangedBytes - before.exchangedBytes, passes: 0 });
    }
    if (step.kind === 'swap') timer?.addSwap(step);
    if (stats.passes > before.passes && 'shards' in step) {
      stages[stages.length - 1].passes++;
      timer?.addPass(step.shards);
    }
    // Lets an interrupt be seen.
    await setImmediate();
    signal?.throwIfAborted();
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

  addPass(shards: readonly number[]): void {
    const busy = new Busy();
    const seconds = (2 * this.bytesOf(this.layout.awakeLocalBits)) / this.speeds.memory;
    for (const shard of shards) busy.add(this.placement.shardDevices[shard], seconds);
    this.estimate.passSeconds += busy.longest;
  }

  addSwap(swap: SwapStep): void {
    const { localBits, globalBits } = this.layout;
    for (const network of NETWORKS) {
      for (const step of scheduleSwap(swap, localBits, globalBits, network)) {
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
