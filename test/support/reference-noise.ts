// Noisy circuits as density matrices, one for each value of the classical bits. Each channel is
// written as its effect on the matrix, and nothing is drawn at random.

import type { Rows } from './random.js';
import { gateRows } from './reference-gates.js';
import { partialTrace } from './reference-reduced.js';
import { applyOperator, operatorOf, zeroState, type Operator, type Step } from './reference.js';

export type ReferenceChannel =
  | { channel: 'depolarizing'; p: number }
  | { channel: 'pauli'; probabilities: Record<string, number> }
  | { channel: 'amplitude-damping'; p: number; excitedPopulation: number }
  | { channel: 'phase-damping'; p: number }
  | {
      channel: 'thermal-relaxation';
      t1: number;
      t2: number;
      time: number;
      excitedPopulation: number;
    }
  | { channel: 'kraus'; operators: Rows[] };

export type NoisyStep =
  | Step
  | { readonly noise: ReferenceChannel; readonly qubits: readonly number[] }
  | { readonly measure: number; readonly bit: number; readonly wrong: readonly [number, number] }
  | { readonly reset: number }
  | {
      readonly bit: number;
      readonly ifOne: readonly NoisyStep[];
      readonly ifZero?: readonly NoisyStep[];
    };

/** Entry (row, column) is the amplitude `row + column * 2^qubits` of a state twice as wide. */
type Density = Float64Array;
/** Unnormalised, by the bits as a number. */
type Ensemble = Map<number, Density>;

export class DensityReference {
  private ensemble: Ensemble;

  /** From |0...0>, or from a state vector. */
  constructor(
    private readonly qubits: number,
    start = zeroState(qubits),
  ) {
    const size = 2 ** qubits;
    const density = new Float64Array(2 * size * size).map((_, at) => {
      const [row, column] = [2 * ((at >> 1) % size), 2 * Math.floor(at / 2 / size)];
      return at % 2 === 0
        ? start[row] * start[column] + start[row + 1] * start[column + 1]
        : start[row + 1] * start[column] - start[row] * start[column + 1];
    });
    this.ensemble = new Map([[0, density]]);
  }

  run(steps: readonly NoisyStep[]): this {
    const next: Ensemble = new Map();
    for (const [bits, density] of this.ensemble) {
      for (const [after, part] of this.follow(bits, density, steps)) {
        next.set(after, sum([part, next.get(after) ?? times(0, part)]));
      }
    }
    this.ensemble = next;
    return this;
  }

  /** The probability of each key of so many bits. */
  distribution(bits: number): Record<string, number> {
    return Object.fromEntries(
      [...this.ensemble].map(([value, density]) => [
        value.toString(2).padStart(bits, '0'),
        Math.max(0, this.trace(density)),
      ]),
    );
  }

  /** The mean of a Pauli string whose last letter is for qubit 0. */
  expectation(label: string): number {
    const density = sum([...this.ensemble.values()]).slice();
    const all = [...label].map((_, qubit) => qubit);
    for (const operator of paulis(label, all)) applyOperator(density, operator);
    return this.trace(density);
  }

  /** The mean state of some qubits, row by row. */
  reduced(qubits: readonly number[]): Float64Array {
    const density = sum([...this.ensemble.values()]);
    return partialTrace(this.qubits, qubits, (row, column) => {
      const at = 2 * (row + column * 2 ** this.qubits);
      return [density[at], density[at + 1]];
    });
  }

  private trace(density: Density): number {
    let trace = 0;
    for (let at = 0; at < density.length; at += 2 * (2 ** this.qubits + 1)) trace += density[at];
    return trace;
  }

  private follow(bits: number, density: Density, steps: readonly NoisyStep[]): [number, Density][] {
    return steps.reduce<[number, Density][]>(
      (parts, step) => parts.flatMap((part) => this.after(...part, step)),
      [[bits, density]],
    );
  }

  private after(bits: number, density: Density, step: NoisyStep): [number, Density][] {
    if ('gate' in step) return [[bits, this.conjugate(density, [operatorOf(step)])]];
    if ('noise' in step) return [[bits, this.channel(density, step.noise, step.qubits)]];
    if ('reset' in step) return [[bits, this.relax(density, step.reset, 1, 0, 0)]];
    if ('ifOne' in step)
      return this.follow(bits, density, (bits >> step.bit) & 1 ? step.ifOne : (step.ifZero ?? []));
    return [0, 1].flatMap((value): [number, Density][] => {
      const rows = [0, 1].map((r) => [0, 1].map((c) => ({ re: +(r === value && c === r), im: 0 })));
      const kept = this.conjugate(density, [plain(rows, [step.measure])]);
      const right = (bits & ~(1 << step.bit)) | (value << step.bit);
      return [
        [right, times(1 - step.wrong[value], kept)],
        [right ^ (1 << step.bit), times(step.wrong[value], kept)],
      ];
    });
  }

  private channel(density: Density, noise: ReferenceChannel, qubits: readonly number[]): Density {
    switch (noise.channel) {
      case 'depolarizing': {
        const mixed = qubits.reduce((part, qubit) => this.relax(part, qubit, 1, 0.5, 0), density);
        return sum([times(1 - noise.p, density), times(noise.p, mixed)]);
      }
      case 'pauli': {
        const terms = Object.entries(noise.probabilities);
        return sum([
          times(1 - terms.reduce((total, [, p]) => total + p, 0), density),
          ...terms.map(([label, p]) => times(p, this.conjugate(density, paulis(label, qubits)))),
        ]);
      }
      case 'amplitude-damping':
        return this.relax(
          density,
          qubits[0],
          noise.p,
          noise.excitedPopulation,
          Math.sqrt(1 - noise.p),
        );
      case 'phase-damping':
        return this.relax(density, qubits[0], 0, 0, Math.sqrt(1 - noise.p));
      case 'thermal-relaxation': {
        const { t1, t2, time, excitedPopulation: excited } = noise;
        return this.relax(
          density,
          qubits[0],
          1 - Math.exp(-time / t1),
          excited,
          Math.exp(-time / t2),
        );
      }
      case 'kraus':
        return sum(noise.operators.map((rows) => this.conjugate(density, [plain(rows, qubits)])));
    }
  }

  /** Moves a qubit's populations by `share` towards `excited`, and scales its coherences. */
  private relax(
    density: Density,
    qubit: number,
    share: number,
    excited: number,
    coherence: number,
  ): Density {
    const [row, column] = [2 << qubit, 2 << (qubit + this.qubits)];
    return density.map((part, at) => {
      if (!(at & row) !== !(at & column)) return coherence * part;
      const both = part + density[at ^ row ^ column];
      return (1 - share) * part + share * both * (at & row ? excited : 1 - excited);
    });
  }

  /** M rho M†, for the product M of the operators. */
  private conjugate(density: Density, operators: readonly Operator[]): Density {
    const result = density.slice();
    const shifted = (qubits: readonly number[]) => qubits.map((qubit) => qubit + this.qubits);
    for (const operator of operators) {
      applyOperator(result, operator);
      applyOperator(result, {
        rows: operator.rows.map((row) => row.map(({ re, im }) => ({ re, im: -im }))),
        targets: shifted(operator.targets),
        ones: shifted(operator.ones),
        zeros: shifted(operator.zeros),
      });
    }
    return result;
  }
}

function plain(rows: Rows, targets: readonly number[]): Operator {
  return { rows, targets, ones: [], zeros: [] };
}

function paulis(label: string, qubits: readonly number[]): Operator[] {
  const names = { I: 'id', X: 'x', Y: 'y', Z: 'z' } as const;
  return [...label]
    .reverse()
    .map((letter, at) => plain(gateRows(names[letter as keyof typeof names], []), [qubits[at]]));
}

function times(factor: number, density: Density): Density {
  return density.map((part) => factor * part);
}

function sum(densities: readonly Density[]): Density {
  return densities.reduce((total, density) => total.map((part, at) => part + density[at]));
}
