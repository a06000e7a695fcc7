import { dataOf, type Circuit } from '../circuit/circuit.js';
import { Execution, type SnapshotVisit } from '../circuit/classical/execution.js';
import { KeyWriter, recordOf, wordsFor } from '../circuit/classical/shot-record.js';
import {
  isObservableList,
  readObservables,
  type ObservableLike,
} from '../circuit/readings/observable.js';
import { bindParameters, readBinding } from '../circuit/parameters/binding.js';
import type { ParameterValues } from '../circuit/parameters/binding.js';
import { checkIndex, checkReadQubits } from '../circuit/readings/read-readings.js';
import { NO_READINGS } from '../circuit/readings/readings.js';
import { hasSnapshots, resolveSnapshots } from '../circuit/readings/snapshots.js';
import { toRows, type ComplexLike } from '../circuit/user-matrix.js';
import { MONITOR_OPTION_NAMES, Monitor, type MonitorOptions } from '../control/monitor.js';
import { ArgumentError, DisposedError, LimitError } from '../errors.js';
import { LIBRARY_CONTEXT } from '../methods/context.js';
import type { SnapshotResult } from '../methods/results.js';
import { SnapshotLog } from '../methods/readings/snapshot-log.js';
import { vectorReader } from '../methods/readings/vector-reader.js';
import { Counts, toObject } from '../methods/shots/counts.js';
import { ShotRecorder } from '../methods/shots/recorder.js';
import { histories } from '../methods/trajectories/histories.js';
import { checkOptionNames } from '../options.js';
import { PLACEMENT_OPTION_NAMES, type PlacementOptions } from '../placement/options.js';
import type { Precision } from '../placement/precision.js';
import type { ShardInfo } from '../placement/types.js';
import { putInIndexOrder, readRange, readScattered, writeAll } from '../statevec/access.js';
import { checkIndexBitSwap, swapIndexBits } from '../statevec/index-bit-swap.js';
import type { BitPair, SwapOptions } from '../statevec/index-bit-swap.js';
import { marginals, mostLikely } from '../statevec/observe/distribution.js';
import { measureQubits } from '../statevec/observe/measure.js';
import { describeOutcomes, type LikelyOutcome } from '../statevec/observe/outcomes.js';
import { overlap } from '../statevec/observe/overlap.js';
import { PauliSums } from '../statevec/observe/pauli-sums.js';
import { entropyOf, reducedState, smallerSide } from '../statevec/observe/reduced-state.js';
import { sampleBatches, sampleIndices } from '../statevec/observe/sample.js';
import { ShardedState } from '../statevec/sharded-state.js';
import { StoredQubits } from '../statevec/stored-qubits.js';
import { describeValue } from '../wording.js';
import { checkOutcomeCount, checkPath, checkSeed, checkShots } from './arguments.js';
import { interleaved, qubitsOf } from './read-amplitudes.js';

/** Node 20's typed arrays end at 2^32 elements. */
const MAX_ARRAY_AMPLITUDES = 2 ** 31;

const checkpoints = () => import('../statevec/checkpoint/index.js');

/** The size of a new state, and where it is to live. */
export interface StateOptions extends PlacementOptions {
  readonly qubits: number;
}

/** For a call that draws outcomes. */
export interface SeedOptions {
  /** Fixes the outcomes. Without it one is drawn. */
  readonly seed?: number;
}

/** For running a circuit on a state. */
export interface ApplyOptions extends SeedOptions, MonitorOptions {
  /** A value for each of the circuit's parameters. */
  readonly params?: ParameterValues;
}

/** What one shot of a circuit gave. */
export interface Shot {
  /** Its key. Empty if the circuit gives its bits no values. */
  bits: string;
  /** The value of each of a program's outputs that is no `bit`, if it has any. */
  outputs?: Record<string, string>;
  /** What the circuit's snapshots read, if it has any. */
  snapshots?: Record<string, SnapshotResult[]>;
}

/**
 * A quantum state that lives on its devices between calls. Calls run in the order made, awaited or
 * not, and never block the event loop on native work.
 */
export class StateVector {
  readonly precision: Precision;
  readonly backend: 'cpu' | 'cuda' | 'wasm';
  /** Where each shard really is. */
  readonly shards: readonly ShardInfo[];

  readonly #sharded: ShardedState;
  #lastCall: Promise<unknown> = Promise.resolve();
  #disposal: Promise<void> | undefined;

  private constructor(
    readonly qubits: number,
    sharded: ShardedState,
  ) {
    if (!(sharded instanceof ShardedState)) {
      throw new ArgumentError('make a state with await StateVector.create({ qubits }), not new.');
    }
    this.precision = sharded.placement.precision;
    this.backend = sharded.placement.backend;
    this.shards = sharded.shards;
    this.#sharded = sharded;
    Object.freeze(this);
  }

  /** The state |0...0>. One that does not fit is refused before anything is allocated. */
  static async create(options: StateOptions): Promise<StateVector> {
    checkOptionNames(options, ['qubits', ...PLACEMENT_OPTION_NAMES]);
    const { qubits, ...placementOptions } = options;
    return new StateVector(qubits, await LIBRARY_CONTEXT.allocate(qubits, placementOptions));
  }

  /**
   * A state with these amplitudes in index order: numbers as re, im, re, im, ..., or a mathjs vector
   * or an array of `{ re, im }` with one entry for each. They are taken as they are, normalised or
   * not, and must not change until the promise settles.
   */
  static async fromArray(
    amplitudes: ArrayLike<number> | readonly ComplexLike[] | { toArray(): unknown },
    options: PlacementOptions = {},
  ): Promise<StateVector> {
    checkOptionNames(options, PLACEMENT_OPTION_NAMES);
    const values = interleaved(amplitudes);
    return StateVector.#filled({ ...options, qubits: qubitsOf(values) }, (sharded) =>
      writeAll(sharded, values),
    );
  }

  /** A state that `save` wrote, on any placement. By default it has the file's precision. */
  static async load(path: string, options: PlacementOptions = {}): Promise<StateVector> {
    checkPath(path, 'load');
    checkOptionNames(options, PLACEMENT_OPTION_NAMES);
    const { readContents, loadState } = await checkpoints();
    const { qubits, precision } = readContents(path);
    const placed = { ...options, qubits, precision: options.precision ?? precision };
    return StateVector.#filled(placed, (sharded) => loadState(sharded, path));
  }

  static async #filled(
    options: StateOptions,
    fill: (sharded: ShardedState) => Promise<void>,
  ): Promise<StateVector> {
    const state = await StateVector.create(options);
    try {
      await fill(state.#sharded);
      return state;
    } catch (error) {
      await state.dispose();
      throw error;
    }
  }

  /**
   * Runs one shot of a circuit on the first of the state's qubits. Its measurements collapse the
   * state, and `bits` is the shot's key: empty if the circuit gives its bits no values. Half a
   * circuit leaves no state to go on with, so stopping it on its way disposes of the state.
   */
  async apply(circuit: Circuit, options: ApplyOptions = {}): Promise<Shot> {
    const data = resolveSnapshots(dataOf(circuit, 'apply'), NO_READINGS);
    if (circuit.qubits > this.qubits) {
      throw new ArgumentError(
        `the circuit has ${circuit.qubits} qubits, but the state has only ${this.qubits}.`,
      );
    }
    checkOptionNames(options, ['seed', 'params', ...MONITOR_OPTION_NAMES]);
    const monitor = new Monitor(options);
    const ownSeed = checkSeed(options.seed);
    const start = new Execution(bindParameters(data, readBinding(data.parameters, options.params)));
    const stored = StoredQubits.all(this.qubits);
    return this.#enqueue(async (sharded) => {
      const seed = await sharded.team.broadcast(ownSeed);
      const shot: Shot = { bits: '' };
      await sharded.cancellation.during(monitor, async (report) => {
        const snapshots = new SnapshotLog(stored, 1, sharded.cancellation.yieldIfBusy);
        const onSnapshot = (visit: SnapshotVisit) =>
          snapshots.add(visit, vectorReader(sharded, stored), 1, 'none');
        for await (const history of histories(sharded, start, {
          stored,
          shots: 1,
          seed,
          report,
          onSnapshot,
        })) {
          const { execution, key } = history;
          const index = await measureQubits(sharded, execution.finalQubits, key);
          const record = recordOf(execution.template(), stored.bitsOf(index));
          if (!execution.samplesAllQubits) shot.bits = new KeyWriter(data.registers).keyOf(record);
          const values = execution
            .outputsOf(record)
            .map((value, at) => [data.outputs[at].name, value] as const);
          if (values.length > 0) shot.outputs = Object.fromEntries(values);
        }
        if (hasSnapshots(data)) shot.snapshots = await snapshots.finish();
      });
      monitor.finish();
      return shot;
    });
  }

  /** One amplitude. Qubit 0 is the least significant bit of an index. */
  async amplitude(index: number | bigint): Promise<{ re: number; im: number }> {
    const checked = Number(checkIndex(index, this.qubits));
    const [re, im] = await this.#enqueue((sharded) => readScattered(sharded, [checked]));
    return { re, im };
  }

  /** Amplitudes as re, im, re, im, ... in index order and in the state's precision. */
  async toArray(
    range: { start?: number | bigint; count?: number } = {},
  ): Promise<Float32Array | Float64Array> {
    checkOptionNames(range, ['start', 'count']);
    const start = Number(checkIndex(range.start ?? 0, this.qubits));
    const available = 2 ** this.qubits - start;
    const { count = available } = range;
    if (!Number.isInteger(count) || count < 0 || count > available) {
      throw new ArgumentError(
        `count must be a whole number from 0 to ${available}, not ${describeValue(count)}.`,
      );
    }
    checkArrayLength(count);
    return this.#enqueue((sharded) => readRange(sharded, start, count));
  }

  /** One shard's part of `toArray()`. It first puts the state in index order. */
  async readShard(shard: number): Promise<Float32Array | Float64Array> {
    const { length } = this.shards;
    if (!Number.isInteger(shard) || shard < 0 || shard >= length) {
      throw new ArgumentError(
        `shard must be a whole number from 0 to ${length - 1}, not ${describeValue(shard)}.`,
      );
    }
    const count = 2 ** this.qubits / length;
    checkArrayLength(count);
    return this.#enqueue(async (sharded) => {
      await putInIndexOrder(sharded);
      return readRange(sharded, shard * count, count);
    });
  }

  /**
   * Trades the amplitude at each index with the one whose index has each pair of bits exchanged,
   * in place and across shards. With a mask, only where every `[bit, value]` of it holds.
   */
  async swapIndexBits(pairs: readonly BitPair[], options: SwapOptions = {}): Promise<void> {
    const swap = checkIndexBitSwap(pairs, options, this.qubits);
    return this.#enqueue((sharded) => swapIndexBits(sharded, swap));
  }

  /** Counts over all the qubits. The state is left as it is. */
  async sample(shots: number, options: SeedOptions = {}): Promise<Record<string, number>> {
    const [checked, seed] = [checkShots(shots), seedOf(options)];
    const open = Array.from({ length: this.qubits }, (_, qubit) => ({ bit: qubit, qubit }));
    const template = { known: new Uint32Array(wordsFor(this.qubits)), open, readouts: [] };
    return this.#enqueue(async (sharded) => {
      const counts = new Counts(new KeyWriter([{ name: 'qubits', size: this.qubits }]));
      const tally = new ShotRecorder(
        template,
        StoredQubits.all(this.qubits),
        0,
        counts.add.bind(counts),
      );
      const { yieldIfBusy } = sharded.cancellation;
      for await (const indices of sampleBatches(
        sharded,
        checked,
        await sharded.team.broadcast(seed),
      )) {
        const isFirst = counts.size === 0;
        await tally.addIndices(indices, yieldIfBusy);
        if (isFirst) counts.checkRoomFor(checked);
      }
      return toObject(await counts.finish(yieldIfBusy), yieldIfBusy);
    });
  }

  /** The index of each shot. The state is left as it is. */
  async sampleIndices(shots: number, options: SeedOptions = {}): Promise<Float64Array> {
    const [checked, seed] = [checkShots(shots), seedOf(options)];
    return this.#enqueue(async (sharded) =>
      sampleIndices(sharded, checked, await sharded.team.broadcast(seed)),
    );
  }

  /** Writes a checkpoint, or NumPy's format if the path ends in `.npy`. It is whole or absent. */
  async save(path: string): Promise<void> {
    checkPath(path, 'save');
    return this.#enqueue(async (sharded) => (await checkpoints()).saveState(sharded, path));
  }

  /** The expectation value of an observable, or of each of an array of them. */
  expectation(observable: ObservableLike): Promise<number>;
  expectation(observables: readonly ObservableLike[]): Promise<number[]>;
  async expectation(given: unknown): Promise<number | number[]> {
    const sums = new PauliSums(readObservables(given, this), StoredQubits.all(this.qubits));
    const areSeveral = isObservableList(given);
    const values = await this.#enqueue((sharded) => sums.measure(sharded));
    return areSeveral ? values : values[0];
  }

  /** The probability of each value of `qubits`, the first least significant. */
  async probabilities(qubits: readonly number[]): Promise<Float64Array> {
    const checked = checkReadQubits('probabilities', qubits, this.qubits);
    return this.#enqueue((sharded) => marginals(sharded, checked));
  }

  /** The reduced density matrix of `qubits`, the first least significant, as rows of `[re, im]`. */
  async densityMatrix(qubits: readonly number[]): Promise<[re: number, im: number][][]> {
    const checked = checkReadQubits('densityMatrix', qubits, this.qubits);
    return toRows(await this.#enqueue((sharded) => reducedState(sharded, checked)));
  }

  /** The von Neumann entropy of `qubits`, in bits. */
  async entropy(qubits: readonly number[]): Promise<number> {
    const side = smallerSide(checkReadQubits('entropy', qubits, this.qubits), this.qubits);
    return this.#enqueue(async (sharded) =>
      entropyOf(await reducedState(sharded, side), sharded.cancellation.yieldIfBusy),
    );
  }

  /** The likeliest outcomes as `[bits, probability]`; fewer than `count` if no more are possible. */
  async mostLikely(count: number): Promise<LikelyOutcome[]> {
    const [checked, stored] = [checkOutcomeCount(count), StoredQubits.all(this.qubits)];
    return this.#enqueue(async (sharded) =>
      describeOutcomes(await mostLikely(sharded, checked), stored, this.qubits),
    );
  }

  /** <this|other>, in its turn among the calls on both. It puts both in index order. */
  async innerProduct(other: StateVector): Promise<{ re: number; im: number }> {
    if (!(other instanceof StateVector && #sharded in other) || other.qubits !== this.qubits) {
      throw new ArgumentError(
        `innerProduct needs another StateVector of ${this.qubits} qubits, ` +
          `not ${other instanceof StateVector && #sharded in other ? `one of ${other.qubits}` : describeValue(other)}.`,
      );
    }
    other.#checkNotDisposed();
    const earlier = other.#lastCall;
    const result = this.#enqueue((sharded) =>
      earlier.then(() => {
        other.#checkNotStopped();
        return overlap(sharded, other.#sharded);
      }),
    );
    other.#lastCall = this.#lastCall;
    return result;
  }

  /** Returns to |0...0>. */
  async reset(): Promise<void> {
    return this.#enqueue((sharded) => Promise.resolve(sharded.reset()));
  }

  /** Frees the memory once the calls made so far have finished. A second call does nothing. */
  dispose(): Promise<void> {
    const sharded = this.#sharded;
    return (this.#disposal ??= this.#lastCall.then(() =>
      sharded.cancellation.isCancelled ? undefined : sharded.dispose(),
    ));
  }

  /** `dispose`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  #checkNotDisposed(): void {
    if (this.#disposal !== undefined) {
      throw new DisposedError('this state has been disposed. Create another to go on.');
    }
  }

  #checkNotStopped(): void {
    if (this.#sharded.cancellation.isCancelled) {
      throw new DisposedError(
        'this state was disposed when apply was stopped. Create another to go on.',
      );
    }
  }

  #enqueue<Result>(call: (sharded: ShardedState) => Promise<Result>): Promise<Result> {
    this.#checkNotDisposed();
    const result = this.#lastCall.then(async () => {
      this.#checkNotStopped();
      try {
        return await call(this.#sharded);
      } finally {
        if (this.#sharded.cancellation.isCancelled) await this.#sharded.dispose();
      }
    });
    this.#lastCall = result.catch(() => undefined);
    return result;
  }
}

function checkArrayLength(count: number): void {
  if (count > MAX_ARRAY_AMPLITUDES) {
    throw new LimitError(
      `an array holds at most 2^31 amplitudes, not ${count}.\n` +
        '  Read the state in parts with toArray({ start, count }).',
    );
  }
}

function seedOf(options: SeedOptions): number {
  checkOptionNames(options, ['seed']);
  return checkSeed(options.seed);
}
