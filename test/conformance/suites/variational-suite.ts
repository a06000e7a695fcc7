import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { dataOf } from '../../../src/circuit/circuit.js';
import { readObservables } from '../../../src/circuit/readings/observable.js';
import { place } from '../../../src/devices/place.js';
import { adjointGradients } from '../../../src/methods/adjoint/adjoint.js';
import { withProbes } from '../../../src/methods/adjoint/generators.js';
import { lightCones } from '../../../src/methods/adjoint/light-cones.js';
import { trace } from '../../../src/methods/adjoint/trace.js';
import { RunContext } from '../../../src/methods/context.js';
import { run, sweep } from '../../../src/run/run.js';
import { StateVector } from '../../../src/run/state-vector.js';
import { sweepTable } from '../../../src/run/sweep-table.js';
import { PauliSums } from '../../../src/statevec/observe/pauli-sums.js';
import { ShardedState } from '../../../src/statevec/sharded-state.js';
import { StoredQubits } from '../../../src/statevec/stored-qubits.js';
import { buildCircuit } from '../../support/build-circuit.js';
import { everyGate } from '../../support/circuit-families.js';
import { randomState, range } from '../../support/random.js';
import { expectationOf, innerProductOf, type Term } from '../../support/reference-observables.js';
import { distance, evolve, step } from '../../support/reference.js';
import { describeTarget, select, takingTurn, type Target } from '../../support/targets.js';
import {
  ansatz,
  cases,
  circuitOf,
  differencesOf,
  probabilitiesOf,
  stateOf,
} from '../../support/variational-cases.js';
import type { Values } from '../../support/variational-cases.js';
import { withState } from '../../support/with-state.js';
import { scaled, seedFor } from '../settings.js';
import { expectTable, tableOf, tableOptionsOf, withSavedState } from '../tables.js';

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

  it('gives weighted gradients from a saved state of any length, and the states of a sweep', async () => {
    const settings = { seed: seedFor(`${name} table`), numRuns: scaled(4) };
    for (const [turn, test] of fc.sample(cases(2, Math.min(largest, 14)), settings).entries()) {
      const start = randomState(test.qubits, turn).map((part) => part * (1 + turn));
      await withSavedState(start, async (load) => {
        for (const target of takingTurn(targets, turn, 4)) {
          const options = { ...select(target, test.qubits), ...tableOptionsOf(test), load };
          const found = await sweepTable(circuitOf(test), tableOf(test), options);
          expectTable(found, test, start, target);
        }
      });
    }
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
      const traced = trace(dataOf(circuitOf(test)), new Map(Object.entries(params)), [
        'a',
        'b',
        'c',
      ]);
      shrunk += [...lightCones(withProbes(traced, qubits), qubits, 1)].length - 1;
      const stored = StoredQubits.all(qubits);
      const sums = new PauliSums(readObservables(test.observables, { qubits }), stored);
      const expected = differencesOf(test, params);
      for (const target of takingTurn(targets, turn, 2)) {
        const { placement } = await place(qubits + 1, select(target, qubits));
        const sharded = await ShardedState.allocate(qubits + 1, placement);
        const gradients = await sharded
          .apply(traced.gates)
          .then(() =>
            adjointGradients(
              {
                state: sharded,
                stored,
                sums,
                context: new RunContext(),
                restart: () => Promise.resolve(sharded.reset()),
              },
              traced,
              { minQubitsToShrink: 1 },
            ),
          )
          .finally(() => sharded.dispose());
        const found = gradients.flat();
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
