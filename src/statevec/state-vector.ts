import { inspect } from 'node:util';
import { dataOf, type Circuit } from '../circuit/circuit.js';
import { Execution } from '../circuit/execution.js';
import { isObservableList, readObservables, type ObservableLike } from '../circuit/observable.js';
import { bindParameters, readBinding, type ParameterValues } from '../circuit/parameters.js';
import { KeyWriter, recordOf, wordsFor } from '../circuit/shot-record.js';
import { PLACEMENT_OPTION_NAMES, type PlacementOptions } from '../devices/options.js';
import type { Placement, ShardInfo } from '../devices/placement-types.js';
import { place, warn } from '../devices/placement.js';
import type { Precision } from '../devices/precision.js';
import { ArgumentError, DisposedError, LimitError } from '../errors.js';
import { checkOptionNames } from '../options.js';
import { checkIndex, checkPath, checkSeed, checkShots } from './arguments.js';
import { histories } from './branching.js';
import { Counts, toObject } from './counts.js';
import { Engine } from './engine.js';
import { checkIndexBitSwap, type BitPair, type SwapOptions } from './index-bit-swap.js';
import {
  checkMarginalQubits,
  checkOutcomeCount,
  readMostLikely,
  type LikelyOutcome,
} from './outcomes.js';
import { PauliSums } from './pauli-sums.js';
import { StoredQubits } from './stored-qubits.js';
import { Tally } from './tally.js';
import { WATCH_OPTION_NAMES, Watch, type WatchOptions } from './watch.js';

/** Node 20's typed arrays end at 2^32 elements. */
const MAX_ARRAY_AMPLITUDES = 2 ** 31;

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
export interface ApplyOptions extends SeedOptions, WatchOptions {
  /** A value for each of the circuit's parameters. */
  readonly params?: ParameterValues;
}

/** What one shot of a circuit gave. */
export interface Shot {
  /** Its key. Empty if the circuit gives its bits no values. */
  bits: string;
  /** The value of each of a program's outputs that is no `bit`, if it has any. */
  outputs?: Record<string, string>;
}

/**
 * A quantum state that lives on its devices between calls. Calls run in the order made, awaited or
 * not, and never block the event loop on native work.
 */
export class StateVector {
  readonly precision: Precision;
  readonly backend: 'cpu' | 'cuda';
  /** Where each shard really is. */
  readonly shards: readonly ShardInfo[];

  readonly #engine: Engine;
  #lastCall: Promise<unknown> = Promise.resolve();
  #disposal: Promise<void> | undefined;

  private constructor(
    readonly qubits: number,
    placement: Placement,
    engine: Engine,
  ) {
    if (!(engine instanceof Engine)) {
      throw new ArgumentError('make a state with await StateVector.create({ qubits }), not new.');
    }
    this.precision = placement.precision;
    this.backend = placement.backend;
    this.shards = engine.shards;
    this.#engine = engine;
    Object.freeze(this);
  }

  /** The state |0...0>. One that does not fit is refused before anything is allocated. */
  static async create(options: StateOptions): Promise<StateVector> {
    checkOptionNames(options, ['qubits', ...PLACEMENT_OPTION_NAMES]);
    const { qubits, ...placementOptions } = options;
    const { placement, notices } = await place(qubits, placementOptions);
    warn(notices);
    const engine = await Engine.create(qubits, placement);
    warn(engine.notices);
    return new StateVector(qubits, placement, engine);
  }

  /**
   * A state with these amplitudes, given as re, im, re, im, ... in index order. They are taken as
   * they are, normalised or not, and must not change until the promise settles.
   */
  static async fromArray(
    values: ArrayLike<number>,
    options: PlacementOptions = {},
  ): Promise<StateVector> {
    checkOptionNames(options, PLACEMENT_OPTION_NAMES);
    return StateVector.#filled({ ...options, qubits: qubitsOf(values) }, (engine) =>
      engine.write(values),
    );
  }

  /** A state that `save` wrote, on any placement. By default it has the file's precision. */
  static async load(path: string, options: PlacementOptions = {}): Promise<StateVector> {
    checkPath(path, 'load');
    checkOptionNames(options, PLACEMENT_OPTION_NAMES);
    const { qubits, precision } = (await import('./checkpoint/index.js')).readContents(path);
    const placed = { ...options, qubits, precision: options.precision ?? precision };
    return StateVector.#filled(placed, (engine) => engine.load(path));
  }

  static async #filled(
    options: StateOptions,
    fill: (engine: Engine) => Promise<void>,
  ): Promise<StateVector> {
    const state = await StateVector.create(options);
    try {
      await fill(state.#engine);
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
    const data = dataOf(circuit, 'apply');
    if (circuit.qubits > this.qubits) {
      throw new ArgumentError(
        `the circuit has ${circuit.qubits} qubits, but the state has only ${this.qubits}.`,
      );
    }
    checkOptionNames(options, ['seed', 'params', ...WATCH_OPTION_NAMES]);
    const watch = new Watch(options);
    const ownSeed = checkSeed(options.seed);
    const start = new Execution(bindParameters(data, readBinding(data.parameters, options.params)));
    const stored = StoredQubits.all(this.qubits);
    return this.#enqueue(async (engine) => {
      const seed = await engine.share(ownSeed);
      const shot: Shot = { bits: '' };
      await engine.watching(watch, async (report) => {
        for await (const ending of histories(engine, start, { stored, shots: 1, seed, report })) {
          const { execution, sampleKey } = ending;
          const index = await engine.measure(execution.finalQubits, sampleKey);
          const record = recordOf(execution.template(), stored.bitsOf(index));
          if (!execution.samplesAllQubits) shot.bits = new KeyWriter(data.registers).keyOf(record);
          const values = execution
            .outputsOf(record)
            .map((value, at) => [data.outputs[at].name, value] as const);
          if (values.length > 0) shot.outputs = Object.fromEntries(values);
        }
      });
      watch.finish();
      return shot;
    });
  }

  /** One amplitude. Qubit 0 is the least significant bit of an index. */
  async amplitude(index: number | bigint): Promise<{ re: number; im: number }> {
    const checked = Number(checkIndex(index, this.qubits));
    const [re, im] = await this.#enqueue((engine) => engine.amplitudes([checked]));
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
        `count must be a whole number from 0 to ${available}, not ${inspect(count)}.`,
      );
    }
    checkArrayLength(count);
    return this.#enqueue((engine) => engine.read(start, count));
  }

  /** One shard's part of `toArray()`. It first puts the state in index order. */
  async readShard(shard: number): Promise<Float32Array | Float64Array> {
    const { length } = this.shards;
    if (!Number.isInteger(shard) || shard < 0 || shard >= length) {
      throw new ArgumentError(
        `shard must be a whole number from 0 to ${length - 1}, not ${inspect(shard)}.`,
      );
    }
    const count = 2 ** this.qubits / length;
    checkArrayLength(count);
    return this.#enqueue(async (engine) => {
      await engine.putInIndexOrder();
      return engine.read(shard * count, count);
    });
  }

  /**
   * Trades the amplitude at each index with the one whose index has each pair of bits exchanged,
   * in place and across shards. With a mask, only where every `[bit, value]` of it holds.
   */
  async swapIndexBits(pairs: readonly BitPair[], options: SwapOptions = {}): Promise<void> {
    const swap = checkIndexBitSwap(pairs, options, this.qubits);
    return this.#enqueue((engine) => engine.swapIndexBits(swap));
  }

  /** Counts over all the qubits. The state is left as it is. */
  async sample(shots: number, options: SeedOptions = {}): Promise<Record<string, number>> {
    const [checked, seed] = [checkShots(shots), seedOf(options)];
    const open = Array.from({ length: this.qubits }, (_, qubit) => ({ bit: qubit, qubit }));
    const template = { known: new Uint32Array(wordsFor(this.qubits)), open, readouts: [] };
    return this.#enqueue(async (engine) => {
      const counts = new Counts([{ name: 'qubits', size: this.qubits }]);
      const tally = new Tally(
        template,
        StoredQubits.all(this.qubits),
        [0, 0],
        counts.add.bind(counts),
      );
      const { rest } = engine.brake;
      for await (const indices of engine.sample(checked, [await engine.share(seed)])) {
        const isFirst = counts.size === 0;
        await tally.addIndices(indices, rest);
        if (isFirst) counts.checkRoomFor(checked);
      }
      return toObject(await counts.finish(rest), rest);
    });
  }

  /** The index of each shot. The state is left as it is. */
  async sampleIndices(shots: number, options: SeedOptions = {}): Promise<Float64Array> {
    const [checked, seed] = [checkShots(shots), seedOf(options)];
    return this.#enqueue(async (engine) => engine.sampleIndices(checked, await engine.share(seed)));
  }

  /** Writes a checkpoint, or NumPy's format if the path ends in `.npy`. It is whole or absent. */
  async save(path: string): Promise<void> {
    checkPath(path, 'save');
    return this.#enqueue((engine) => engine.save(path));
  }

  /** The expectation value of an observable, or of each of an array of them. */
  expectation(observable: ObservableLike): Promise<number>;
  expectation(observables: readonly ObservableLike[]): Promise<number[]>;
  async expectation(given: unknown): Promise<number | number[]> {
    const sums = new PauliSums(readObservables(given, this), StoredQubits.all(this.qubits));
    const areSeveral = isObservableList(given);
    const values = await this.#enqueue((engine) => sums.measure(engine));
    return areSeveral ? values : values[0];
  }

  /** The probability of each value of `qubits`, the first least significant. */
  async probabilities(qubits: readonly number[]): Promise<Float64Array> {
    const checked = checkMarginalQubits(qubits, this.qubits);
    return this.#enqueue((engine) => engine.marginals(checked));
  }

  /** The likeliest outcomes as `[bits, probability]`; fewer than `count` if no more are possible. */
  async mostLikely(count: number): Promise<LikelyOutcome[]> {
    const [checked, stored] = [checkOutcomeCount(count), StoredQubits.all(this.qubits)];
    return this.#enqueue((engine) => readMostLikely(engine, stored, this.qubits, checked));
  }

  /** <this|other>, in its turn among the calls on both. It puts both in index order. */
  async innerProduct(other: StateVector): Promise<{ re: number; im: number }> {
    if (!(other instanceof StateVector && #engine in other) || other.qubits !== this.qubits) {
      throw new ArgumentError(
        `innerProduct needs another StateVector of ${this.qubits} qubits, ` +
          `not ${inspect(other, { depth: 0, breakLength: Infinity })}.`,
      );
    }
    other.#checkNotDisposed();
    const earlier = other.#lastCall;
    const result = this.#enqueue((engine) =>
      earlier.then(() => {
        other.#checkNotStopped();
        return engine.innerProduct(other.#engine);
      }),
    );
    other.#lastCall = this.#lastCall;
    return result;
  }

  /** Returns to |0...0>. */
  async reset(): Promise<void> {
    return this.#enqueue((engine) => engine.reset());
  }

  /** Frees the memory once the calls made so far have finished. A second call does nothing. */
  dispose(): Promise<void> {
    const engine = this.#engine;
    return (this.#disposal ??= this.#lastCall.then(() =>
      engine.brake.hasStopped ? undefined : engine.dispose(),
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
    if (this.#engine.brake.hasStopped) {
      throw new DisposedError(
        'this state was disposed when apply was stopped. Create another to go on.',
      );
    }
  }

  #enqueue<Result>(call: (engine: Engine) => Promise<Result>): Promise<Result> {
    this.#checkNotDisposed();
    const result = this.#lastCall.then(async () => {
      this.#checkNotStopped();
      try {
        return await call(this.#engine);
      } finally {
        if (this.#engine.brake.hasStopped) await this.#engine.dispose();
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

function qubitsOf(values: ArrayLike<number>): number {
  const isList = Array.isArray(values) || (ArrayBuffer.isView(values) && 'length' in values);
  if (!isList) {
    const given = inspect(values, { depth: 0, maxStringLength: 40 });
    throw new ArgumentError(`fromArray needs an array or a typed array, not ${given}.`);
  }
  const qubits = Math.log2(values.length / 2);
  if (!Number.isInteger(qubits) || qubits < 1) {
    throw new ArgumentError(
      `${values.length} numbers are not a state. ` +
        'n qubits take 2 * 2^n numbers, as re, im, re, im, ..., and n is at least 1.',
    );
  }
  return qubits;
}
