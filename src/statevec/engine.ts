import type { Gate } from '../circuit/gate.js';
import { rethrowNative } from '../devices/addon.js';
import type { Amplitudes } from '../devices/native.js';
import type { Placement, ShardInfo } from '../devices/placement-types.js';
import { halfOf, planCollapse } from '../plan/collapse.js';
import { planGates, planIndexOrder } from '../plan/plan.js';
import { readInOrder, readScattered, writeAll } from './access.js';
import { execute, type Stats } from './execute.js';
import { planIndexBitSwap, type IndexBitSwap } from './index-bit-swap.js';
import { sampleBatches } from './sample.js';
import { Store } from './store.js';

/** Up to this many amplitudes are read from where they lie, which beats reordering a large state. */
const MOST_SCATTERED = 64;

/**
 * A state and all that can be done to it, without checks. Arguments must be valid, and each call
 * must have finished before the next is made. `StateVector` and `run` see to both.
 */
export class Engine {
  readonly stats: Stats = { passes: 0, exchanges: 0, exchangedBytes: 0 };

  private constructor(private readonly store: Store) {}

  /** The state |0...0>. */
  static async create(qubits: number, placement: Placement): Promise<Engine> {
    return new Engine(await Store.allocate(qubits, placement));
  }

  get shards(): readonly ShardInfo[] {
    return this.store.shards;
  }

  /** Plans and runs the gates. Once it has been stopped, only `reset` and `dispose` make sense. */
  apply(gates: readonly Gate[], { signal }: { signal?: AbortSignal } = {}): Promise<void> {
    const { store } = this;
    return execute(planGates(gates, store.layout, store.target), store, this.stats, signal);
  }

  /** The amplitudes at these indices, as re, im, re, im, ... */
  amplitudes(indices: readonly number[]): Promise<Float64Array> {
    return readScattered(this.store, indices);
  }

  /** The `count` amplitudes from `start` on, in the state's precision. */
  async read(start: number, count: number): Promise<Amplitudes> {
    const result = this.store.newAmplitudes(count);
    if (count <= MOST_SCATTERED && count < 2 ** this.store.layout.qubits) {
      result.set(await this.amplitudes(Array.from({ length: count }, (_, at) => start + at)));
    } else {
      await this.putInIndexOrder();
      await readInOrder(this.store, start, result);
    }
    return result;
  }

  /** Replaces the state by these amplitudes. */
  write(values: ArrayLike<number>): Promise<void> {
    return writeAll(this.store, values);
  }

  putInIndexOrder(): Promise<void> {
    const { store } = this;
    return execute(planIndexOrder(store.layout, store.target), store, this.stats);
  }

  /** Moves the amplitudes as `swap` says, with its bits counted as in an index. */
  async swapIndexBits(swap: IndexBitSwap): Promise<void> {
    await this.putInIndexOrder();
    await execute([planIndexBitSwap(swap, this.store.layout)], this.store, this.stats);
  }

  /** The index of each shot, in the order drawn. */
  async sampleIndices(shots: number, seed: number): Promise<Float64Array> {
    const indices = new Float64Array(shots);
    let filled = 0;
    for await (const batch of sampleBatches(this.store, shots, [seed])) {
      indices.set(batch, filled);
      filled += batch.length;
    }
    return indices;
  }

  /** The shots of `sampleIndices`, by index. */
  async countIndices(shots: number, seed: number): Promise<Map<number, number>> {
    const counts = new Map<number, number>();
    for await (const batch of sampleBatches(this.store, shots, [seed])) {
      for (const index of batch) counts.set(index, (counts.get(index) ?? 0) + 1);
    }
    return counts;
  }

  /** The probability that measuring `qubit` gives `value`. */
  async probabilityOf(qubit: number, value: 0 | 1): Promise<number> {
    const { native, layout } = this.store;
    const { region, shards } = halfOf(layout, qubit, value);
    const weights = await native
      .weigh(region.free, region.fixed, new Float64Array(shards))
      .catch(rethrowNative);
    return weights.reduce((sum, weight) => sum + weight, 0) * (layout.scale / layout.norm) ** 2;
  }

  /** Keeps the part of the state in which `qubit` has `value`, which has this `probability`. */
  collapse(qubit: number, value: 0 | 1, probability: number): Promise<void> {
    const { store } = this;
    return execute(planCollapse(store.layout, qubit, value, probability), store, this.stats);
  }

  reset(): Promise<void> {
    this.store.reset();
    return this.store.synchronize();
  }

  dispose(): Promise<void> {
    return this.store.native.dispose();
  }
}
