import type { Gate } from '../circuit/gate.js';
import { loadAddon, rethrowNative } from '../devices/addon.js';
import { connectGpus } from '../devices/links.js';
import { createNativeState, instructionSetOf } from '../devices/native-state.js';
import type { Amplitudes, NativeState } from '../devices/native.js';
import type { Placement, ShardInfo } from '../devices/placement-types.js';
import { AMPLITUDE_BYTES, newAmplitudes } from '../devices/precision.js';
import { Layout } from '../plan/layout.js';
import { cpuTarget, gpuTarget, type Target } from '../plan/target.js';
import { Brake } from './brake.js';
import type { Timeline } from './timeline.js';
import type { Watch } from './watch.js';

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

/** The amplitudes of one state on its devices, and the layout that gives them their meaning. */
export class Store {
  readonly stats = noStats();
  readonly brake: Brake;
  /** Where to record each pass and exchange, if anywhere. */
  timeline: Timeline | undefined;

  private constructor(
    readonly native: NativeState,
    readonly placement: Placement,
    readonly target: Target,
    readonly shards: readonly ShardInfo[],
    /** One line for each reason why some of its GPUs exchange by a slower route. */
    readonly notices: readonly string[],
    public layout: Layout,
  ) {
    this.brake = new Brake(native, placement.ranks && ((own) => this.gather(own)));
  }

  /** The state |0...0>. If any shard cannot be allocated, none is kept. */
  static async allocate(qubits: number, placement: Placement, watch?: Watch): Promise<Store> {
    const { shardDevices, ranks } = placement;
    const notices = ranks ? [] : await connectGpus(shardDevices);
    const layout = new Layout(qubits, Math.log2(shardDevices.length));
    const native = await createNativeState(placement, layout.localBits);
    const devices = await allocation(native, ranks ? undefined : watch).catch(
      async (error: unknown) => {
        await native.dispose();
        throw error;
      },
    );
    const whyStaged = ranks?.job.rank === 0 ? await native.whyStaged().catch(() => '') : '';
    if (whyStaged) notices.push(`${whyStaged}; exchanging through the host`);
    const shards = describeShards([...devices], qubits, placement);
    const target = targetFor(qubits, placement);
    const store = new Store(native, placement, target, shards, notices, layout);
    store.reset();
    return store;
  }

  /** With every wire asleep, only the first amplitude is ever read. */
  reset(): void {
    this.layout = new Layout(this.layout.qubits, this.layout.globalBits);
    const one = this.newAmplitudes(1);
    one[0] = 1;
    this.native.write(0, 0, one);
  }

  /** Zeros, in the state's precision. */
  newAmplitudes(count: number): Amplitudes {
    return newAmplitudes(this.placement.precision, count);
  }

  /** This process's number among the ranks that share the state; 0 if it is alone. */
  get rank(): number {
    return this.placement.ranks?.job.rank ?? 0;
  }

  /** The indices that this process holds when the state is in index order. */
  get ownIndices(): { start: number; end: number } {
    const shardSize = 2 ** this.layout.qubits / this.shards.length;
    const below = (limit: number) => this.shards.filter(({ rank }) => rank < limit).length;
    return { start: below(this.rank) * shardSize, end: below(this.rank + 1) * shardSize };
  }

  /** Every rank's value, by rank. Values travel as JSON. */
  async gather<Value>(own: Value): Promise<Value[]> {
    if (!this.placement.ranks) return [own];
    const texts = await this.native.gather(JSON.stringify([own])).catch(rethrowNative);
    return texts.map((text) => (JSON.parse(text) as [Value])[0]);
  }

  /** Unless all ranks give the same value, the next call that waits for the devices rejects. */
  expect(value: unknown): void {
    const { ranks } = this.placement;
    if (ranks) this.native.expect(ranks.job.digest(value));
  }

  /** `expect` for gates, of which many never reach a device. */
  expectGates(gates: readonly Gate[]): void {
    const AT_ONCE = 256;
    for (let first = 0; this.placement.ranks && first < gates.length; first += AT_ONCE) {
      const batch = gates.slice(first, first + AT_ONCE);
      this.expect(
        batch.map(({ name, params, targets, controls }) => [name, params, targets, controls]),
      );
      for (const { matrix } of batch) if (matrix) this.expect(matrix);
    }
  }

  async synchronize(): Promise<void> {
    await Promise.all([this.native.synchronize().catch(rethrowNative), this.brake.meet()]);
  }
}

/**
 * Where the shards are, once they have their memory. The host's takes seconds to touch, so `watch`
 * may stop that. Ranks cannot, since they stop only where they meet.
 */
function allocation(native: NativeState, watch?: Watch): Promise<Int32Array> {
  const locate = () => native.locateShards().catch(rethrowNative);
  if (!watch) return locate();
  const brake = new Brake(native);
  return brake.over(() => watch.over(locate, brake.pull));
}

/** What the planner must know of the kernels that will run. It needs no device. */
export function targetFor(qubits: number, placement: Placement): Target {
  const { backend, precision, threads } = placement;
  const instructionSet = instructionSetOf(placement);
  const shape = loadAddon().tileShape({ backend, precision, instructionSet });
  return backend === 'cuda' ? gpuTarget(shape) : cpuTarget(shape, qubits, threads);
}

/** `devices` has the GPU of each shard, or -1 for the host. */
export function describeShards(
  devices: readonly number[],
  qubits: number,
  { precision, ranks }: Placement,
): readonly ShardInfo[] {
  const bytes = (AMPLITUDE_BYTES[precision] * 2 ** qubits) / devices.length;
  return Object.freeze(
    devices.map((device, index) =>
      Object.freeze({
        index,
        device: device < 0 ? 'cpu' : `cuda:${device}`,
        rank: ranks?.owners[index] ?? 0,
        bytes,
      }),
    ),
  );
}
