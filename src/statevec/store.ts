import { chooseInstructionSet, loadAddon, rethrowNative } from '../devices/addon.js';
import { AMPLITUDE_BYTES } from '../devices/candidates.js';
import { connectGpus } from '../devices/links.js';
import type { Amplitudes, NativeState } from '../devices/native.js';
import type { Placement, Precision, ShardInfo } from '../devices/placement-types.js';
import { Layout } from '../plan/layout.js';
import { cpuTarget, gpuTarget, type Target } from '../plan/target.js';

/** The amplitudes of one state on its devices, and the layout that gives them their meaning. */
export class Store {
  private constructor(
    readonly native: NativeState,
    readonly placement: Placement,
    readonly target: Target,
    readonly shards: readonly ShardInfo[],
    /** One line for each reason why some of its GPUs exchange by a slower route. */
    readonly notices: readonly string[],
    public layout: Layout,
  ) {}

  /** The state |0...0>. If any shard cannot be allocated, none is kept. */
  static async allocate(qubits: number, placement: Placement): Promise<Store> {
    const { backend, precision, shardDevices, threads } = placement;
    const notices = await connectGpus(shardDevices);
    const layout = new Layout(qubits, Math.log2(shardDevices.length));
    const native = new (loadAddon().NativeState)({
      backend,
      precision,
      localBits: layout.localBits,
      devices: Float64Array.from(shardDevices),
      threads,
      instructionSet: chooseInstructionSet(),
    });
    const devices = await native.locateShards().catch(async (error: unknown) => {
      await native.dispose();
      return rethrowNative(error);
    });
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

  synchronize(): Promise<void> {
    return this.native.synchronize().catch(rethrowNative);
  }
}

export function newAmplitudes(precision: Precision, count: number): Amplitudes {
  return new (precision === 'f32' ? Float32Array : Float64Array)(2 * count);
}

/** What the planner must know of the kernels that will run. It needs no device. */
export function targetFor(qubits: number, { backend, precision, threads }: Placement): Target {
  const instructionSet = chooseInstructionSet();
  const shape = loadAddon().tileShape({ backend, precision, instructionSet });
  return backend === 'cuda' ? gpuTarget(shape) : cpuTarget(shape, qubits, threads);
}

/** `devices` has the GPU of each shard, or -1 for the host. */
export function describeShards(
  devices: readonly number[],
  qubits: number,
  { precision }: Placement,
): readonly ShardInfo[] {
  const bytes = (AMPLITUDE_BYTES[precision] * 2 ** qubits) / devices.length;
  return Object.freeze(
    devices.map((device, index) =>
      Object.freeze({ index, device: device < 0 ? 'cpu' : `cuda:${device}`, rank: 0, bytes }),
    ),
  );
}
