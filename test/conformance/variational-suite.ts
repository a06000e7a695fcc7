import fc, { type Arbitrary } from 'fast-check';
import { describe, expect, it } from 'vitest';
import { dataOf, type Circuit } from '../../src/circuit/circuit.js';
import { readObservables } from '../../src/circuit/observable.js';
import { place } from '../../src/devices/place.js';
import { adjointGradients } from '../../src/methods/adjoint/adjoint.js';
import { withProbes } from '../../src/methods/adjoint/generators.js';
import { lightCones } from '../../src/methods/adjoint/light-cones.js';
import { trace } from '../../src/methods/adjoint/trace.js';
import { run, sweep } from '../../src/run/run.js';
import { StateVector } from '../../src/run/state-vector.js';
import { PauliSums } from '../../src/statevec/observe/pauli-sums.js';
import { ShardedState } from '../../src/statevec/sharded-state.js';
import { StoredQubits } from '../../src/statevec/stored-qubits.js';
import { buildCircuit } from '../support/build-circuit.js';
import { everyGate, ordinaryAngle, partlyAsleep } from '../support/circuit-families.js';
import { randomState, range } from '../support/random.js';
import {
  expectationOf,
  finiteDifference,
  innerProductOf,
  type Term,
} from '../support/reference-observables.js';
import { distance, evolve, step, zeroState, type Step } from '../support/reference.js';
import { describeTarget, select, takingTurn, type Target } from '../support/targets.js';
import { withState } from '../support/with-state.js';
import { scaled, seedFor } from './settings.js';

type Values = Record<'a' | 'b' | 'c', number>;

/** What is added to an angle, as text and as a function. */
const FORMULAS: readonly (readonly [string, (values: Values) => number])[] = [
  ['a', ({ a }) => a],
  ['-b / 2', ({ b }) => -b / 2],
  ['c', ({ c }) => c],
  ['a * sin(b) - c / 3', ({ a, b, c }) => a * Math.sin(b) - c / 3],
];

interface Case {
  readonly qubits: number;
  readonly steps: readonly Step[];
  /** Angles take these in turn. One past the formulas leaves an angle constant. */
  readonly picks: readonly number[];
  readonly observables: readonly (readonly Term[])[];
  readonly points: readonly Values[];
  readonly someQubits: readonly number[];
}

/** Layers of rotations and CX chains, and a rotation that all the other qubits control. */
function ansatz(qubits: number): Step[] {
  const [target, ...others] = range(qubits);
  const layer = [
    ...range(qubits).flatMap((qubit) => [step('ry', [qubit], qubit), step('rz', [qubit], 1)]),
    ...others.map((qubit) => step('cx', [qubit - 1, qubit])),
  ];
  const controls = { controls: others.slice(1), openControls: others.slice(0, 1) };
  return [...layer, { ...step('u', [target], 1, 2, 3), ...controls }, ...layer];
}

function cases(fewest: number, most: number): Arbitrary<Case> {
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

function circuitOf(test: Case): Circuit {
  const steps = withFormulas(test, (angle, [text]) => `${angle} + ${text}`);
  return buildCircuit(test.qubits, [step('gphase', [], 'a + b + c' as never), ...steps]);
}

function stateOf(test: Case, values: Values): Float64Array {
  const steps = withFormulas(test, (angle, [, valueOf]) => angle + valueOf(values));
  return evolve(zeroState(test.qubits), steps);
}

function probabilitiesOf(state: Float64Array, qubits: readonly number[]): Float64Array {
  const probabilities = new Float64Array(2 ** qubits.length);
  state.forEach((part, at) => {
    const outcome = qubits.reduce((sum, qubit, bit) => sum + (((at >> (qubit + 1)) & 1) << bit), 0);
    probabilities[outcome] += part ** 2;
  });
  return probabilities;
}

/** By a, b and c, for one observable after the other. */
function differencesOf(test: Case, params: Values): number[] {
  return test.observables.flatMap((terms) =>
    (['a', 'b', 'c'] as const).map((key) =>
      finiteDifference((shift) =>
        expectationOf(stateOf(test, { ...params, [key]: params[key] + shift }), terms),
      ),
    ),
  );
}

const isSingle = (target: Target) => target.options.precision === 'f32';

/** Checks what variational algorithms ask of `run`, `sweep` and `StateVector`. */
export function variationalSuite(
  name: string,
  targets: readonly Target[],
  mostQubits: number,
): void {
  const largest = Math.min(mostQubits - 1, 14);
  describe.each([
    { fewest: 1, most: 5, runs: 8 },
    { fewest: 8, most: 9, runs: 4 },
    { fewest: largest, most: largest, runs: 1 },
  ])('parameters on $fewest to $most qubits', ({ fewest, most, runs }) => {
    /** The targets take turns, so that each gets a case. */
    const sample = (title: string) =>
      fc
        .sample(cases(fewest, most), {
          seed: seedFor(`${name} ${title} ${fewest}`),
          numRuns: scaled(runs),
        })
        .map((test, turn) => ({
          test,
          chosen: takingTurn(targets, turn, runs === 1 ? 1 : 4),
        }));

    it('give the expectation values and probabilities of the reference at each point', async () => {
      for (const { test, chosen } of sample('sweep')) {
        const { qubits, observables, points, someQubits } = test;
        const expected = points.map((point) => {
          const state = stateOf(test, point);
          return {
            expectation: observables.map((terms) => expectationOf(state, terms)),
            marginal: probabilitiesOf(state, someQubits),
            all: probabilitiesOf(state, range(qubits)),
          };
        });
        const asked = { observable: observables, probabilities: someQubits, mostLikely: 2 };
        for (const target of chosen) {
          const results = await sweep(circuitOf(test), points, {
            ...select(target, qubits),
            ...asked,
          });
          const errors = expected.flatMap(({ expectation, marginal, all }, at) => {
            const { probabilities = [], mostLikely = [] } = results[at];
            return [
              distance(results[at].expectation as number[], expectation),
              distance(probabilities, marginal),
              Math.abs(mostLikely[0][1] - Math.max(...all)),
              ...mostLikely.map(([bits, found]) => Math.abs(found - all[parseInt(bits, 2)])),
            ];
          });
          expect(Math.max(...errors), describeTarget(target) + JSON.stringify(test)).toBeLessThan(
            isSingle(target) ? 1e-4 : 1e-11,
          );
        }
      }
    });

    it('give the gradients of finite differences', async () => {
      for (const { test, chosen } of sample('gradient')) {
        const { qubits, observables } = test;
        const [params] = test.points;
        const expected = differencesOf(test, params);
        const asked = { params, observable: observables, gradient: true };
        for (const target of chosen) {
          const { gradient } = await run(circuitOf(test), { ...select(target, qubits), ...asked });
          const found = (gradient as Values[]).flatMap(({ a, b, c }) => [a, b, c]);
          expect(
            distance(found, expected),
            describeTarget(target) + JSON.stringify(test),
          ).toBeLessThan(isSingle(target) ? 2e-3 : 1e-6);
        }
      }
    });
  });

  it('gives the same gradients where qubits go back to sleep on the way', async () => {
    const qubits = 11;
    const settings = { seed: seedFor(`${name} cones`), numRuns: scaled(8) };
    // Any gates on a few neighbours at a time make a circuit that is shallow.
    const blocks = fc.tuple(
      ...[0, 4, 8, 2, 6].map((first) => everyGate([first, first + 1, first + 2])),
    );
    const samples = fc.sample(fc.tuple(cases(qubits, qubits), blocks), settings);
    let shrunk = 0;
    for (const [turn, [drawn, parts]] of samples.entries()) {
      const start = range(qubits).map((qubit) => step('u', [qubit], 1, qubit, 2));
      // With one block and some angles that vary, the first case is sure to shrink.
      const rest = (turn === 0 ? parts.slice(0, 1) : parts).flatMap((part) => part.slice(0, 10));
      const test = { ...drawn, steps: [...start, ...rest], picks: [0, ...drawn.picks] };
      const [params] = test.points;
      const traced = trace(dataOf(circuitOf(test)), new Map(Object.entries(params)));
      shrunk += [...lightCones(withProbes(traced, qubits), qubits, 1)].length - 1;
      const stored = StoredQubits.all(qubits);
      const sums = new PauliSums(readObservables(test.observables, { qubits }), stored);
      const expected = differencesOf(test, params);
      for (const target of takingTurn(targets, turn, 2)) {
        const { placement } = await place(qubits + 1, select(target, qubits));
        const sharded = await ShardedState.allocate(qubits + 1, placement);
        const gradients = await sharded
          .apply(traced.gates)
          .then(() => adjointGradients(sharded, stored, traced, sums, {}, 1))
          .finally(() => sharded.dispose());
        const found = gradients.flatMap(({ a, b, c }) => [a, b, c]);
        expect(
          distance(found, expected),
          describeTarget(target) + JSON.stringify(test),
        ).toBeLessThan(isSingle(target) ? 2e-3 : 1e-6);
      }
    }
    expect(shrunk).toBeGreaterThan(0);
  });

  it('takes inner products and expectation values of states that it keeps', async () => {
    const [bra, start] = [randomState(6, 1), randomState(6, 2)];
    const ket = evolve(start, ansatz(6));
    const terms: Term[] = [
      ['XYZIIY', 0.5],
      ['ZIIIIZ', -1],
    ];
    const { re, im } = innerProductOf(bra, ket);
    const expected = [re, im, expectationOf(ket, terms), ...probabilitiesOf(ket, [5, 1])];
    for (const target of targets) {
      const create = (values: Float64Array) => StateVector.fromArray(values, select(target, 6));
      const found = await withState(create(bra), (first) =>
        withState(create(start), async (second) => {
          const [, product, energy, probabilities] = await Promise.all([
            second.apply(buildCircuit(6, ansatz(6))),
            first.innerProduct(second),
            second.expectation(terms),
            second.probabilities([5, 1]),
            second.reset(),
          ]);
          return [product.re, product.im, energy, ...probabilities];
        }),
      );
      expect(distance(found, expected), describeTarget(target)).toBeLessThan(
        isSingle(target) ? 1e-5 : 1e-12,
      );
    }
  });
}
