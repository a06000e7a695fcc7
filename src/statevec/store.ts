import { chooseInstructionSet, loadAddon, rethrowNative } from '../devices/addon.js';
import { AMPLITUDE_BYTES } from '../devices/candidates.js';
import type { Amplitudes, NativeState } from '../devices/native.js';
import type { Placement, ShardInfo } from '../devices/placement-types.js';
import { Layout } from '../plan/layout.js';
import { cpuTarget, gpuTarget, type Target } from '../plan/target.js';

/** The amplitudes of one state on its devices, and the layout that gives them their meaning. */
export class Store {
  private constructor(
    readonly native: NativeState,
    readonly placement: Placement,
    readonly target: Target,
    readonly shards: readonly ShardInfo[],
    public layout: Layout,
  ) {}

  /** The state |0...0>. If any shard cannot be allocated, none is kept. */
  static async allocate(qubits: number, placement: Placement): Promise<Store> {
    const { backend, precision, shardDevices, threads } = placement;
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
    const shards = Array.from(devices, (device, index) =>
      Object.freeze({
        index,
        device: device < 0 ? 'cpu' : `cuda:${device}`,
        rank: 0,
        bytes: (AMPLITUDE_BYTES[precision] * 2 ** qubits) / devices.length,
      }),
    );
    const shape = native.tileShape();
    const target = backend === 'cuda' ? gpuTarget(shape) : cpuTarget(shape, qubits, threads);
    const store = new Store(native, placement, target, Object.freeze(shards), layout);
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
    return new (this.placement.precision === 'f32' ? Float32Array : Float64Array)(2 * count);
  }

  synchronize(): Promise<void> {
    return this.native.synchronize().catch(rethrowNative);
  }
}
