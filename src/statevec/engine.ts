import type { Gate } from '../circuit/gate.js';
import { rethrowNative } from '../devices/addon.js';
import type { Amplitudes } from '../devices/native.js';
import type { Placement, ShardInfo } from '../devices/placement-types.js';
import type { Precision } from '../devices/precision.js';
import { has } from '../plan/bits.js';
import { halfOf, knownValue, planCollapse } from '../plan/collapse.js';
import type { PauliString } from '../plan/pauli-passes.js';
import { planGates, planIndexOrder, type PlanOptions } from '../plan/plan.js';
import type { Step } from '../plan/steps.js';
import { readInOrder, readScattered, writeAll } from './access.js';
import type { Brake } from './brake.js';
import { Copies } from './copies.js';
import { marginals, mostLikely, type Outcome } from './distribution.js';
import { execute } from './execute.js';
import { planIndexBitSwap, type IndexBitSwap } from './index-bit-swap.js';
import { overlap } from './overlap.js';
import { addPauliSum, expectPaulis } from './paulis.js';
import type { Report } from './progress.js';
import { checkMeasurable, lostNorm, sampleBatches } from './sample.js';
import { Store, type Stats } from './store.js';
import type { Timeline } from './timeline.js';
import type { Watch } from './watch.js';

/** Up to this many amplitudes are read from where they lie, which beats reordering a large state. */
const MOST_SCATTERED = 64;

const checkpoints = () => import('./checkpoint/index.js');

/**
 * A state and all that can be done to it, without checks. Arguments must be valid, and each call
 * must have finished before the next is made. `StateVector` and `run` see to both.
 */
export class Engine {
  /** The file that `reset` returns to, if not to |0...0>. */
  #origin: string | undefined;

  private constructor(private readonly store: Store) {}

  /** The state |0...0>. */
  static async create(
    qubits: number,
    placement: Placement,
    { timeline, watch }: { timeline?: Timeline; watch?: Watch } = {},
  ): Promise<Engine> {
    const store = await Store.allocate(qubits, placement, watch);
    store.timeline = timeline;
    return new Engine(store);
  }

  get stats(): Stats {
    return this.store.stats;
  }

  get brake(): Brake {
    return this.store.brake;
  }

  get shards(): readonly ShardInfo[] {
    return this.store.shards;
  }

  /** One line for each way in which the devices turned out worse than they seemed. */
  get notices(): readonly string[] {
    return this.store.notices;
  }

  get precision(): Precision {
    return this.store.placement.precision;
  }

  /** Runs work that the caller may stop, after which only `dispose` makes sense. */
  watching<Result>(watch: Watch, work: (report?: Report) => Promise<Result>): Promise<Result> {
    return this.brake.over(() => watch.over(work, this.brake.pull));
  }

  /** Plans and runs the gates. */
  apply(gates: readonly Gate[], options: PlanOptions = {}, report?: Report): Promise<void> {
    const { store } = this;
    store.expectGates(gates);
    const planning = report ? { ...options, hasMarks: true } : options;
    return execute(planGates(gates, store.layout, store.target, planning), store, report);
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
    return execute(planIndexOrder(store.layout, store.target), store);
  }

  /** Moves the amplitudes as `swap` says, with its bits counted as in an index. */
  async swapIndexBits(swap: IndexBitSwap): Promise<void> {
    const { layout, target } = this.store;
    function* steps(): Generator<Step> {
      yield* planIndexOrder(layout, target);
      yield planIndexBitSwap(swap, layout);
    }
    await execute(steps(), this.store);
  }

  /** The index of each shot, in the order drawn. */
  async sampleIndices(shots: number, seed: number): Promise<Float64Array> {
    const indices = new Float64Array(shots);
    let filled = 0;
    for await (const batch of this.sample(shots, [seed])) {
      indices.set(batch, filled);
      filled += batch.length;
    }
    return indices;
  }

  /** The index of each shot, in batches. `key` is the seed, or whatever sets this draw apart. */
  sample(shots: number, key: readonly number[]): AsyncGenerator<Float64Array> {
    return sampleBatches(this.store, shots, key);
  }

  /** The probabilities that measuring `qubit` gives 0 and 1. A sleeping one needs no device. */
  async probabilities(qubit: number): Promise<number[]> {
    const { native, layout } = this.store;
    checkMeasurable(layout);
    const known = knownValue(layout, qubit);
    if (known !== undefined) return [1 - known, known];
    const [zero, one] = await Promise.all(
      ([0, 1] as const).map(async (value) => {
        const { region, shards } = halfOf(layout, qubit, value);
        const parts = await native.weigh(region.free, region.fixed, new Float64Array(shards), 0);
        return parts.reduce((sum, part) => sum + part, 0) * (layout.scale / layout.norm) ** 2;
      }),
    ).catch(rethrowNative);
    if (!(zero + one > 0 && zero + one < Infinity)) throw lostNorm();
    return [zero, one];
  }

  /** The probability of each value of distinct `qubits`, the first least significant. */
  marginals(qubits: readonly number[]): Promise<Float64Array> {
    return marginals(this.store, qubits);
  }

  /** The `count` most likely outcomes, likeliest first; fewer if the rest are impossible. */
  mostLikely(count: number): Promise<Outcome[]> {
    return mostLikely(this.store, count);
  }

  /** <s|s>, which no gate, measurement or channel changes. It is 1 unless the state was given. */
  get normSquared(): number {
    return this.store.layout.norm ** 2;
  }

  /** The expectation value of each string in the state scaled to length 1. Many share a pass, and the state is not copied. */
  expectPaulis(strings: readonly PauliString[], report?: Report): Promise<Float64Array> {
    checkMeasurable(this.store.layout);
    return expectPaulis(this.store, strings, report);
  }

  /**
   * Takes |0>|s> to |0>|s> + |1> H|s>, where H is the weighted sum of the strings and the first qubit
   * is `spare`, which nothing has touched. Gates then act on both states at once, and X or Y on
   * `spare` times a string P measures twice the real or imaginary part of <s|P H|s>.
   */
  addPauliSum(
    strings: readonly PauliString[],
    weights: ArrayLike<number>,
    spare: number,
  ): Promise<void> {
    return addPauliSum(this.store, strings, weights, spare);
  }

  /** <this|other>, for an idle state of the same size. */
  async innerProduct(other: Engine): Promise<{ re: number; im: number }> {
    await this.putInIndexOrder();
    await other.putInIndexOrder();
    return overlap(this.store, other.store);
  }

  /** Keeps the part of the state in which `qubit` has `value`, which has this `probability`. */
  async collapse(qubit: number, value: 0 | 1, probability: number): Promise<void> {
    const { store } = this;
    const steps = planCollapse(store.layout, qubit, value, probability, store.target);
    // Often only the layout changes, and then there is no device to wait for.
    const first = steps.next();
    if (!first.done) await execute(prepend(first.value, steps), store);
  }

  /** Draws one shot and collapses `qubits` onto it. Resolves to its index, or to 0 for no qubits. */
  async measure(qubits: readonly number[], key: readonly number[]): Promise<number> {
    let index = 0;
    if (qubits.length > 0) for await (const batch of this.sample(1, key)) index = batch[0];
    for (const qubit of qubits) {
      const value = has(index, qubit) ? 1 : 0;
      await this.collapse(qubit, value, (await this.probabilities(qubit))[value]);
    }
    return index;
  }

  /** Room for copies of this state: `bytes` in all, or a share of what is free. One set at a time. */
  newCopies(bytes?: number): Copies {
    return new Copies(this.store, bytes);
  }

  /** Rank 0's value, which is the caller's own unless ranks share the state. */
  async share<Value>(value: Value): Promise<Value> {
    return (await this.store.gather(value))[0];
  }

  /** Rejects unless all the ranks that share the state have the same values. */
  async confirm(...values: unknown[]): Promise<void> {
    for (const value of values.flat()) this.store.expect(value);
    await this.store.gather(0);
  }

  /** Refuses a path that `save` would refuse. */
  async checkDestination(path: string): Promise<void> {
    await (await checkpoints()).findDestination(this.store, path);
  }

  async save(path: string, report?: Report): Promise<void> {
    await this.putInIndexOrder();
    await (await checkpoints()).saveState(this.store, path, report);
  }

  /** Replaces the state by a saved one of the same size. */
  async load(path: string): Promise<void> {
    await (await checkpoints()).loadState(this.store, path);
  }

  /** `load`, and from now on `reset` does the same. */
  startFrom(path: string): Promise<void> {
    this.#origin = path;
    return this.load(path);
  }

  /** Later calls run after it, so there is no device to wait for. */
  reset(): Promise<void> {
    if (this.#origin !== undefined) return this.load(this.#origin);
    this.store.reset();
    return Promise.resolve();
  }

  dispose(): Promise<void> {
    return this.store.native.dispose();
  }
}

function* prepend<Item>(first: Item, rest: Iterable<Item>): Generator<Item> {
  yield first;
  yield* rest;
}
