// Random circuits with parameters, and what the reference says of them.

import fc, { type Arbitrary } from 'fast-check';
import type { Circuit } from '../../src/circuit/circuit.js';
import { buildCircuit } from './build-circuit.js';
import { everyGate, ordinaryAngle, partlyAsleep } from './circuit-families.js';
import { range } from './random.js';
import { expectationOf, finiteDifference, type Term } from './reference-observables.js';
import { evolve, step, zeroState, type Step } from './reference.js';

export type Values = Record<'a' | 'b' | 'c', number>;

/** What is added to an angle, as text and as a function. */
const FORMULAS: readonly (readonly [string, (values: Values) => number])[] = [
  ['a', ({ a }) => a],
  ['-b / 2', ({ b }) => -b / 2],
  ['c', ({ c }) => c],
  ['a * sin(b) - c / 3', ({ a, b, c }) => a * Math.sin(b) - c / 3],
];

export interface Case {
  readonly qubits: number;
  readonly steps: readonly Step[];
  /** Angles take these in turn. One past the formulas leaves an angle constant. */
  readonly picks: readonly number[];
  readonly observables: readonly (readonly Term[])[];
  readonly points: readonly Values[];
  readonly someQubits: readonly number[];
}

/** Layers of rotations and CX chains, and a rotation that all the other qubits control. */
export function ansatz(qubits: number): Step[] {
  const [target, ...others] = range(qubits);
  const layer = [
    ...range(qubits).flatMap((qubit) => [step('ry', [qubit], qubit), step('rz', [qubit], 1)]),
    ...others.map((qubit) => step('cx', [qubit - 1, qubit])),
  ];
  const controls = { controls: others.slice(1), openControls: others.slice(0, 1) };
  return [...layer, { ...step('u', [target], 1, 2, 3), ...controls }, ...layer];
}

export function cases(fewest: number, most: number): Arbitrary<Case> {
  return fc.integer({ min: fewest, max: most }).chain((qubits) => {
    const label = (letters: string) =>
      fc.string({ unit: fc.constantFrom(...letters), minLength: qubits, maxLength: qubits });
    const term = fc.tuple(
      fc.oneof(label('IIIIIIXYZ'), label('IZ'), label('IXYZ')),
      ordinaryAngle.map((angle) => angle / 12),
    );
    const observable = fc.array(term, { minLength: 3, maxLength: 6 });
    const point = fc.record({ a: ordinaryAngle, b: ordinaryAngle, c: ordinaryAngle });
    const all = range(qubits);
    return fc.record({
      qubits: fc.constant(qubits),
      steps: fc.oneof(
        everyGate(all),
        partlyAsleep(all),
        everyGate(all).map((steps) => [...ansatz(qubits), ...steps.slice(0, 12)]),
      ),
      picks: fc.array(fc.nat(FORMULAS.length), { minLength: 7, maxLength: 7 }),
      observables: fc.tuple(observable, observable),
      // Zeros simplify some gates, and so break the plan that the points share.
      points: fc.tuple(point, fc.constant({ a: 0, b: 0, c: 0 }), point),
      someQubits: fc.shuffledSubarray(all, { minLength: 1 }),
    });
  });
}

/** The steps, with each angle that has a formula replaced. */
function withFormulas(
  { steps, picks }: Case,
  replace: (angle: number, formula: (typeof FORMULAS)[number]) => number | string,
): Step[] {
  let turn = 0;
  return steps.map((step) => {
    if (step.gate === 'unitary') return step;
    const angles = step.angles.map((angle) => {
      const formula = FORMULAS.at(picks[turn++ % picks.length]);
      return formula ? replace(angle % 8, formula) : angle;
    });
    return { ...step, angles: angles as number[] };
  });
}

export function circuitOf(test: Case): Circuit {
  const steps = withFormulas(test, (angle, [text]) => `${angle} + ${text}`);
  return buildCircuit(test.qubits, [step('gphase', [], 'a + b + c' as never), ...steps]);
}

export function stateOf(test: Case, values: Values, start = zeroState(test.qubits)): Float64Array {
  const steps = withFormulas(test, (angle, [, valueOf]) => angle + valueOf(values));
  return evolve(start, [step('gphase', [], values.a + values.b + values.c), ...steps]);
}

export function probabilitiesOf(state: Float64Array, qubits: readonly number[]): Float64Array {
  const probabilities = new Float64Array(2 ** qubits.length);
  state.forEach((part, at) => {
    const outcome = qubits.reduce((sum, qubit, bit) => sum + (((at >> (qubit + 1)) & 1) << bit), 0);
    probabilities[outcome] += part ** 2;
  });
  return probabilities;
}

/** By a, b and c, for one observable after the other. */
export function differencesOf(test: Case, params: Values, start?: Float64Array): number[] {
  return test.observables.flatMap((terms) =>
    (['a', 'b', 'c'] as const).map((key) =>
      finiteDifference((shift) =>
        expectationOf(stateOf(test, { ...params, [key]: params[key] + shift }, start), terms),
      ),
    ),
  );
}
