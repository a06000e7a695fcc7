// The readings of one place in a circuit, as means over the histories that get there.

import type { Matrix } from '../../circuit/matrix.js';
import type { Readings } from '../../circuit/readings/readings.js';
import { toRows } from '../../circuit/user-matrix.js';
import {
  indexedAmplitudes,
  scatterBits,
  spreadMarginals,
} from '../../statevec/observe/outcomes.js';
import { PauliSums } from '../../statevec/observe/pauli-sums.js';
import {
  checkEntropyQubits,
  entropyOf,
  smallerSide,
} from '../../statevec/observe/reduced-state.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import type { StateReadings } from '../results.js';
import type { Yield } from '../shots/counts.js';
import { ShotMeans, standardErrorOf } from '../shots/means.js';

/** The state of one history. Qubits are given by their stored positions. */
export interface StateReader {
  readonly isPure: boolean;
  expectations(sums: PauliSums): Promise<number[]>;
  probabilities(positions: readonly number[]): Promise<Float64Array>;
  reducedState(positions: readonly number[]): Promise<Matrix>;
  /** As re, im, re, im, ... */
  amplitudes(indices: readonly bigint[]): Promise<number[]>;
  /** All the stored amplitudes of a pure state. */
  state?(): Promise<ArrayLike<number>>;
}

/** Whether shots could branch and were sampled, could and were all followed, or could not. */
export type Spread = 'sampled' | 'exact' | 'none';

/** Its results are asked for once all histories have been added. */
export class ReadingMeans {
  /** Their weights are shots, or probabilities. */
  readonly expectations = new ShotMeans();
  private readonly sums = new Map<string, Float64Array>();
  private readonly pauliSums: PauliSums;
  private amplitudes: number[] | undefined;
  private onlyEntropy: number | undefined;

  constructor(
    readonly readings: Readings,
    private readonly stored: StoredQubits,
    private readonly rest: Yield,
    pauliSums?: PauliSums,
  ) {
    this.pauliSums = pauliSums ?? new PauliSums(readings.observables, stored);
  }

  get weight(): number {
    return this.expectations.shots;
  }

  /** `isOnly` says that no other history will be added. */
  async add(reader: StateReader, weight: number, isOnly: boolean): Promise<void> {
    const { stored, pauliSums } = this;
    const { amplitudes, probabilities, densityMatrix, entropy } = this.readings;
    const addTo = (name: string, values: Float64Array) => {
      const sum = this.sums.get(name);
      for (let at = 0; at < values.length; at++)
        values[at] = weight * values[at] + (sum?.[at] ?? 0);
      this.sums.set(name, values);
    };
    this.expectations.add(weight, pauliSums.count > 0 ? await reader.expectations(pauliSums) : []);
    if (amplitudes) this.amplitudes = await reader.amplitudes(amplitudes);
    if (probabilities)
      addTo('probabilities', await reader.probabilities(stored.positionsOf(probabilities)));
    if (densityMatrix)
      addTo('densityMatrix', await reader.reducedState(stored.positionsOf(densityMatrix)));
    if (!entropy) return;
    const own = stored.positionsOf(entropy.filter((qubit) => stored.isUsed(qubit)));
    const side = reader.isPure && isOnly ? smallerSide(own, stored.used) : own;
    checkEntropyQubits(side.length, 'of a mixed state');
    const matrix = await reader.reducedState(side);
    if (isOnly) this.onlyEntropy = await entropyOf(matrix, this.rest);
    else addTo('entropy', matrix);
  }

  probabilities(): Float64Array {
    const qubits = this.readings.probabilities!;
    const all = new Float64Array(2 ** qubits.length);
    spreadMarginals(this.meanOf('probabilities'), this.stored, qubits, all);
    return all;
  }

  densityMatrix(): Matrix {
    const qubits = this.readings.densityMatrix!;
    const places = [...qubits.keys()].filter(
      (at) => this.stored.positionOf(qubits[at]) !== undefined,
    );
    const matrix = new Float64Array(2 * 4 ** qubits.length);
    scatterBits(
      this.meanOf('densityMatrix'),
      matrix,
      places.concat(places.map((at) => at + qubits.length)),
      2,
    );
    return matrix;
  }

  async entropy(): Promise<number> {
    return this.onlyEntropy ?? entropyOf(this.meanOf('entropy'), this.rest);
  }

  /** All of them, as a result has them. */
  async finish(spread: Spread): Promise<StateReadings> {
    const { amplitudes, probabilities, observables, areSeveral, densityMatrix, entropy } =
      this.readings;
    const { expectations } = this;
    const shaped = (values: number[]) => (areSeveral ? values : values[0]);
    const errors = observables.map((terms, at) =>
      spread === 'sampled'
        ? standardErrorOf(expectations.variance(at), expectations.shots, terms)
        : 0,
    );
    return {
      ...(amplitudes && { amplitudes: indexedAmplitudes(amplitudes, this.amplitudes!) }),
      ...(probabilities && { probabilities: Array.from(this.probabilities()) }),
      ...(errors.length > 0 && { expectation: shaped(expectations.means) }),
      ...(errors.length > 0 && spread !== 'none' && { standardError: shaped(errors) }),
      ...(densityMatrix && { densityMatrix: toRows(this.densityMatrix()) }),
      ...(entropy && { entropy: await this.entropy() }),
    };
  }

  private meanOf(name: string): Float64Array {
    const { weight } = this;
    return this.sums.get(name)!.map((sum) => sum / weight);
  }
}
