import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Circuit } from '../../../src/circuit/circuit.js';
import { unpack } from '../../../src/run/run.js';
import { StateVector } from '../../../src/run/state-vector.js';
import { DYNAMIC_BITS, buildDynamicCircuit, dynamicSteps } from '../../support/dynamic-circuits.js';
import { simulate } from '../../support/internals.js';
import { allBranches, distributionOf, keyOfBranch } from '../../support/reference-dynamic.js';
import { distance } from '../../support/reference.js';
import { shotsApart, sigmas } from '../../support/statistics.js';
import { describeTarget, select, takingTurn, type Target } from '../../support/targets.js';
import { withState } from '../../support/with-state.js';
import { scaled, seedFor } from '../settings.js';

const SHOTS = 4000;
const PLAIN: Target = { options: { backend: 'cpu', precision: 'f64', shards: 1, mpi: 'off' } };

async function countsOn(target: Target, circuit: Circuit, seed: number, copyBytes?: number) {
  const options = { ...select(target, circuit.qubits), shots: SHOTS, seed };
  const result = await simulate(circuit, options, { copyBytes });
  return (await unpack(result)).counts!;
}

/** Checks measurement, reset and classical control against a reference that follows every branch. */
export function dynamicSuite(name: string, targets: readonly Target[], mostQubits: number): void {
  describe.each([
    { qubits: 2, stops: 4, runs: 16 },
    { qubits: 5, stops: 4, runs: 16 },
    { qubits: Math.min(mostQubits, 16), stops: 3, runs: 8 },
  ])('a dynamic circuit on $qubits qubits', ({ qubits, stops, runs }) => {
    it('has the counts and the states of the reference, by copy and by replay', async () => {
      const cases = fc.sample(dynamicSteps(qubits, stops), {
        seed: seedFor(`${name} dynamic ${qubits}`),
        numRuns: scaled(runs),
      });
      for (const [seed, steps] of cases.entries()) {
        const circuit = buildDynamicCircuit(qubits, steps);
        const branches = allBranches(qubits, DYNAMIC_BITS, steps);
        const distribution = distributionOf(branches);
        const plain = await countsOn(PLAIN, circuit, seed);
        expect(Object.values(plain).reduce((sum, count) => sum + count)).toBe(SHOTS);
        for (const key of Object.keys({ ...plain, ...distribution })) {
          const deviation = sigmas(plain[key] ?? 0, SHOTS, distribution[key] ?? 0);
          expect(deviation, `${key} of ${JSON.stringify(steps)}`).toBeLessThan(5);
        }

        // The targets take turns, so that each gets several circuits.
        for (const target of takingTurn(targets, seed, 4)) {
          const label = `${describeTarget(target)} ${JSON.stringify(steps)}`;
          const isSingle = target.options.precision === 'f32';
          const copied = await countsOn(target, circuit, seed);
          expect(shotsApart(copied, plain), label).toBeLessThanOrEqual(isSingle ? 2 : 0);
          const oneCopy = 2 ** qubits * (isSingle ? 8 : 16);
          for (const copyBytes of [0, oneCopy]) {
            expect(await countsOn(target, circuit, seed, copyBytes), label).toEqual(copied);
          }

          await withState(
            StateVector.create({ qubits, ...select(target, qubits) }),
            async (state) => {
              const { bits } = await state.apply(circuit, { seed });
              const amplitudes = await state.toArray();
              const errors = branches
                .filter((branch) => keyOfBranch(branch) === bits)
                .map((branch) => distance(amplitudes, branch.state));
              expect(Math.min(...errors), label).toBeLessThan(isSingle ? 1e-4 : 1e-11);
            },
          );
        }
      }
    });
  });

  it('keeps its norm through hundreds of measurements', async () => {
    // Unlike a plain rotation, a controlled one leaves the stored amplitudes to shrink each time.
    const circuit = new Circuit(3).h(0);
    for (let turn = 0; turn < 400; turn++) {
      circuit
        .ch(0, 1)
        .h(1, { openControls: [0] })
        .measure(1, 0);
    }
    const fewest = Math.min(...targets.map(({ options }) => options.shards).filter((n) => n > 1));
    for (const target of targets.filter(({ options }) => options.shards === fewest)) {
      await withState(StateVector.create({ qubits: 3, ...select(target, 3) }), async (state) => {
        const { bits } = await state.apply(circuit, { seed: 1 });
        const expected = new Float64Array(16);
        expected[4 * +bits] = expected[4 * +bits + 2] = Math.SQRT1_2;
        const magnitudes = (await state.toArray()).map(Math.abs);
        expect(distance(magnitudes, expected), describeTarget(target)).toBeLessThan(1e-4);
      });
    }
  });
}
