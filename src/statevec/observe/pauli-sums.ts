import type { Observable, PauliTerm } from '../../circuit/readings/readings.js';
import type { ProgressSink } from '../../control/progress.js';
import { bit } from '../../plan/bits.js';
import type { PauliString } from '../../plan/pauli/pauli-passes.js';
import type { ShardedState } from '../sharded-state.js';
import type { StoredQubits } from '../stored-qubits.js';
import { expectPaulis } from './paulis.js';

/** Pauli strings without repeats, in the order first seen. */
export class StringSet {
  readonly strings: PauliString[] = [];
  private readonly indices = new Map<string, number>();

  /** The string's place in `strings`. */
  add(string: PauliString): number {
    const key = `${string.flips} ${string.signs}`;
    if (!this.indices.has(key)) this.indices.set(key, this.strings.push(string) - 1);
    return this.indices.get(key)!;
  }
}

/** An observable as a constant and the weights of some of the shared strings. */
interface Sum {
  constant: number;
  readonly weights: Map<number, number>;
}

/** Observables on the qubits that a state stores. A string that several have is measured once. */
export class PauliSums {
  private readonly set = new StringSet();
  private readonly sums: readonly Sum[];

  constructor(observables: readonly Observable[], stored: StoredQubits) {
    this.sums = observables.map((terms) => {
      const sum: Sum = { constant: 0, weights: new Map() };
      for (const term of terms) {
        const string = storedString(term, stored);
        if (string === undefined || term.coefficient === 0) continue;
        if (string.flips === 0 && string.signs === 0) {
          sum.constant += term.coefficient;
        } else {
          const index = this.set.add(string);
          sum.weights.set(index, (sum.weights.get(index) ?? 0) + term.coefficient);
        }
      }
      return sum;
    });
  }

  get count(): number {
    return this.sums.length;
  }

  /** The different strings that the observables have. */
  get strings(): readonly PauliString[] {
    return this.set.strings;
  }

  /** Whether a string has an X or a Y, and so needs waiting phases to be applied first. */
  get flipsQubits(): boolean {
    return this.set.strings.some(({ flips }) => flips !== 0);
  }

  /** <s|H|s> for each observable H, whatever the length of the state s. */
  async measure(state: ShardedState, report?: ProgressSink): Promise<number[]> {
    const normSquared = state.layout.norm ** 2;
    if (normSquared === 0) return this.sums.map(() => 0);
    return this.valuesFrom(await expectPaulis(state, this.strings, report)).map(
      (value) => value * normSquared,
    );
  }

  /** Each observable's expectation value, from those of the `strings` and of the identity. */
  valuesFrom(values: ArrayLike<number>, trace = 1): number[] {
    return this.sums.map(({ constant, weights }) => {
      let total = constant * trace;
      for (const [index, weight] of weights) total += weight * values[index];
      return total;
    });
  }

  /** Each observable's multiple of the identity. */
  get constants(): number[] {
    return this.sums.map(({ constant }) => constant);
  }

  /** One observable, or the sum of all with these weights, less its multiple of the identity. */
  termsOf(which: number | Float64Array): { strings: PauliString[]; weights: number[] } {
    const weights = typeof which === 'number' ? this.sums[which].weights : this.combine(which);
    const strings = Array.from(weights.keys(), (index) => this.set.strings[index]);
    return { strings, weights: [...weights.values()] };
  }

  private combine(shares: Float64Array): Map<number, number> {
    const all = new Map<number, number>();
    this.sums.forEach(({ weights }, at) => {
      for (const [index, weight] of weights)
        all.set(index, (all.get(index) ?? 0) + shares[at] * weight);
    });
    return all;
  }
}

/** A qubit that is not stored is 0, so Z on it is 1, and X or Y leaves nothing of the term. */
function storedString(
  { paulis, qubits }: PauliTerm,
  stored: StoredQubits,
): PauliString | undefined {
  const string = { flips: 0, signs: 0 };
  for (const [at, qubit] of qubits.entries()) {
    const position = stored.positionOf(qubit);
    if (position === undefined) {
      if (paulis[at] !== 'Z') return undefined;
      continue;
    }
    if (paulis[at] !== 'Z') string.flips += bit(position);
    if (paulis[at] !== 'X') string.signs += bit(position);
  }
  return string;
}
