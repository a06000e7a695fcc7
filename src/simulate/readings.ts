// What a run reads from the state before the final measurements: all its outputs but the counts.

import type { CircuitData } from '../circuit/circuit-data.js';
import type { Trace } from '../circuit/derivative.js';
import {
  isObservableList,
  readObservables,
  type Observable,
  type ObservableLike,
} from '../circuit/observable.js';
import type { Readout } from '../circuit/instruction.js';
import { markMidCircuit } from '../circuit/mid-circuit.js';
import { bindParameters, type Binding } from '../circuit/parameters.js';
import { ArgumentError } from '../errors.js';
import type { PlanOptions } from '../plan/plan.js';
import { Schedules } from '../plan/schedules.js';
import type { Gradient } from '../statevec/adjoint.js';
import type { Engine } from '../statevec/engine.js';
import {
  checkMarginalQubits,
  checkOutcomeCount,
  misread,
  readMarginals,
  readMostLikely,
  type LikelyOutcome,
} from '../statevec/outcomes.js';
import { PauliSums } from '../statevec/pauli-sums.js';
import type { Report } from '../statevec/progress.js';
import { describeChance, type Chance } from '../statevec/stops.js';
import type { StoredQubits } from '../statevec/stored-qubits.js';
import { describeValue } from '../wording.js';
import { checkIndices, readAmplitudes, type IndexedAmplitude } from './amplitudes.js';

/** One observable, or an array of them. */
export type Observables = ObservableLike | readonly ObservableLike[];

/** One value for one observable, and an array of them for an array. */
type ForEach<Asked, Value> = Asked extends ObservableLike ? Value : Value[];

/** What to read from the state before the final measurements. */
export interface ReadingOptions<Asked extends Observables = Observables> {
  /** Indices to read from the state before the final measurements. Shots must not branch. */
  readonly amplitudes?: readonly (number | bigint)[];
  /** Qubits whose joint distribution is wanted, the first least significant. */
  readonly probabilities?: readonly number[];
  /** How many of the likeliest values of all the qubits to list. */
  readonly mostLikely?: number;
  /** A sum of Pauli strings, or an array of them, whose expectation value is wanted. */
  readonly observable?: Asked;
  /** Also find the expectation value's derivative by each real parameter. It doubles the memory. */
  readonly gradient?: boolean;
}

export const READING_NAMES = [
  'amplitudes',
  'probabilities',
  'mostLikely',
  'observable',
  'gradient',
] as const;

/** What was read from the state before the final measurements. */
export interface Found<Asked extends Observables = Observables> {
  /** In the order asked. An index above 2^53 is a string. */
  amplitudes?: IndexedAmplitude[];
  /** One for each value of the qubits that were named, the first least significant. */
  probabilities?: number[];
  /** Likeliest first, with qubit 0 on the right. */
  mostLikely?: LikelyOutcome[];
  /** An array for an array of observables, as is `gradient`. */
  expectation?: ForEach<Asked, number>;
  /** Present where shots branch, which makes `expectation` their mean. */
  standardError?: ForEach<Asked, number>;
  /** The derivative of `expectation` by each real parameter. */
  gradient?: ForEach<Asked, Gradient>;
}

/** A circuit for one set of values, ready to run. */
export interface Point {
  readonly bound: CircuitData;
  readonly trace?: Trace;
}

/** Takes the readings from one engine. */
export interface Reader {
  /** How to plan the circuit's gates so that the readings cost least. */
  readonly planning: PlanOptions;
  /** Present if a reading needs one final state. */
  readonly onChance?: (chance: Chance) => never;
  /** With a gradient, this uses the state up. */
  read(point: Point, report?: Report): Promise<Found>;
  /** How many Pauli strings it measures, and how many gradients it takes. */
  readonly strings: number;
  readonly gradients: number;
}

/** The readings that were asked for, checked. */
export class Readings {
  readonly #asked: readonly string[];
  readonly #width: number;
  readonly #indices?: readonly bigint[];
  readonly #marginalQubits?: readonly number[];
  readonly #outcomeCount?: number;
  readonly #observables: readonly Observable[];
  readonly #areSeveral: boolean;
  readonly #hasGradient: boolean;

  constructor(options: ReadingOptions, circuit: CircuitData) {
    const { qubits } = circuit;
    const { amplitudes, probabilities, mostLikely, observable, gradient = false } = options;
    this.#asked = READING_NAMES.filter(
      (name) => name !== 'gradient' && options[name] !== undefined,
    );
    this.#width = qubits;
    if (amplitudes !== undefined) this.#indices = checkIndices(amplitudes, qubits);
    if (probabilities !== undefined) {
      this.#marginalQubits = checkMarginalQubits(probabilities, qubits);
    }
    if (mostLikely !== undefined) this.#outcomeCount = checkOutcomeCount(mostLikely);
    this.#observables = observable === undefined ? [] : readObservables(observable, circuit);
    this.#areSeveral = isObservableList(observable);
    if (typeof gradient !== 'boolean') {
      throw new ArgumentError(`gradient must be true or false, not ${describeValue(gradient)}.`);
    }
    if (gradient && observable === undefined) {
      throw new ArgumentError(
        'a gradient is that of an expectation value; give --observable, or the option observable.',
      );
    }
    this.#hasGradient = gradient;
  }

  get isEmpty(): boolean {
    return this.#asked.length === 0;
  }

  /** The qubits that the engine needs beyond the circuit's. */
  get spareQubits(): number {
    return this.#hasGradient ? 1 : 0;
  }

  /** Whether they depend on the state of a qubit. */
  watches(qubit: number): boolean {
    if (this.#indices || this.#outcomeCount || this.#marginalQubits?.includes(qubit)) return true;
    return this.#observables.some((terms) => terms.some(({ qubits }) => qubits.includes(qubit)));
  }

  /** Refuses what cannot be read through these readout errors. */
  checkReadouts(readouts: ReadonlyMap<number, Readout>): void {
    const [qubit] = readouts.keys();
    if (this.#outcomeCount === undefined || qubit === undefined) return;
    throw new ArgumentError(
      `mostLikely cannot include the readout error of qubit ${qubit}.\n` +
        '  Ask for shots or probabilities instead, or leave out the noise.',
    );
  }

  /** `readsState` says whether the state before the final measurements is used. */
  async prepare(circuit: CircuitData, binding: Binding, readsState: boolean): Promise<Point> {
    const plain = bindParameters(circuit, binding);
    const bound = readsState
      ? { ...plain, instructions: markMidCircuit(plain.instructions) }
      : plain;
    if (!this.#hasGradient) return { bound };
    return { bound, trace: (await import('../circuit/derivative.js')).trace(circuit, binding) };
  }

  /** `isRepeated` says that circuits of the same shape will follow. */
  readerOf(
    engine: Engine,
    stored: StoredQubits,
    isRepeated: boolean,
    readouts: ReadonlyMap<number, Readout> = new Map(),
  ): Reader {
    const sums = new PauliSums(this.#observables, stored);
    const schedules = isRepeated || this.#hasGradient ? new Schedules() : undefined;
    const shaped = <Value>(values: Value[]) => (this.#areSeveral ? values : values[0]);
    const read = async ({ trace }: Point, report?: Report) => {
      const found: Found = {};
      if (this.#indices) found.amplitudes = await readAmplitudes(engine, stored, this.#indices);
      if (this.#marginalQubits) {
        const probabilities = await readMarginals(engine, stored, this.#marginalQubits);
        misread(probabilities, this.#marginalQubits, readouts);
        found.probabilities = Array.from(probabilities);
      }
      if (this.#outcomeCount) {
        found.mostLikely = await readMostLikely(engine, stored, this.#width, this.#outcomeCount);
      }
      if (sums.count > 0)
        found.expectation = shaped(await sums.measure(engine, trace ? undefined : report));
      if (trace) {
        const { adjointGradients } = await import('../statevec/adjoint.js');
        const options = { schedules, report };
        found.gradient = shaped(await adjointGradients(engine, stored, trace, sums, options));
      }
      return found;
    };
    const needsOneState = this.#hasGradient
      ? 'gradient'
      : this.#asked.find((name) => name !== 'observable');
    return {
      planning: { schedules, flushPhases: sums.flipsQubits },
      onChance:
        needsOneState === undefined
          ? undefined
          : (chance) => refuseBranching(needsOneState, chance),
      read,
      strings: sums.stringCount,
      gradients: this.#hasGradient ? sums.count : 0,
    };
  }
}

/** Where chance decides how a shot goes on, there is no one state to read. */
function refuseBranching(reading: string, { kind, qubit }: Chance): never {
  const remedy =
    kind === 'noise' || kind === 'readout'
      ? 'leave out the noise'
      : "follow one history with StateVector's apply";
  throw new ArgumentError(
    `${reading} ${reading.endsWith('s') ? 'need' : 'needs'} one final state, ` +
      `but the shots branch at ${describeChance({ kind, qubit })}.\n` +
      `  Ask for shots or an expectation value instead, or ${remedy}.`,
  );
}
