import { describe, expect, it } from 'vitest';
import { StateVector } from '../../../src/run/state-vector.js';
import { buildCircuit } from '../../support/build-circuit.js';
import { range, seededRandom } from '../../support/random.js';
import { evolve, step, zeroState, type Step } from '../../support/reference.js';
import { shotsApart, sigmas, tally } from '../../support/statistics.js';
import { describeTarget, select, type Target } from '../../support/targets.js';
import { withState } from '../../support/with-state.js';

const SHOTS = 20_000;
const SEED = 7;
/** The bits of an index that are counted together. */
const WINDOW = 5;

/** An uneven, entangled state that leaves one qubit asleep and the layout far from index order. */
function unevenState(qubits: number): Step[] {
  const random = seededRandom(qubits);
  const awake = range(qubits).filter((qubit) => qubit !== 1);
  const rotations = () =>
    awake.map((qubit) => step('u', [qubit], 2 * random(), random(), random()));
  return [
    ...rotations(),
    ...awake.slice(1).map((qubit, position) => step('cx', [awake[position], qubit])),
    ...rotations(),
    step('x', [1]),
    step('swap', [0, qubits - 1]),
    step('x', [qubits - 2]),
  ];
}

function sampleOn<Result>(
  target: Target,
  qubits: number,
  steps: readonly Step[],
  sample: (state: StateVector) => Promise<Result>,
): Promise<Result> {
  return withState(StateVector.create({ qubits, ...select(target, qubits) }), async (state) => {
    await state.apply(buildCircuit(qubits, steps));
    return sample(state);
  });
}

/** Checks that every target samples the right distribution, and draws the same shots from a seed. */
export function samplingSuite(targets: readonly Target[], mostQubits: number): void {
  describe.each([WINDOW, mostQubits])('sampling %i qubits', (qubits) => {
    const steps = unevenState(qubits);

    it('follows the probabilities within five sigma', async () => {
      const state = evolve(zeroState(qubits), steps);
      const windows = range(qubits - WINDOW + 1).map((shift) => {
        const valueOf = (index: number) => (index >> shift) % 2 ** WINDOW;
        const probabilities = new Float64Array(2 ** WINDOW);
        state.forEach((part, position) => (probabilities[valueOf(position >> 1)] += part ** 2));
        return { valueOf, probabilities };
      });

      for (const [seed, target] of targets.entries()) {
        const indices = await sampleOn(target, qubits, steps, (sampled) =>
          sampled.sampleIndices(SHOTS, { seed }),
        );
        expect(indices).toHaveLength(SHOTS);
        // The first half alone must be as fair as the whole: shots come in no order.
        for (const shots of [indices, indices.subarray(0, SHOTS / 2)]) {
          const deviations = windows.flatMap(({ valueOf, probabilities }) => {
            const counts = tally(shots.map(valueOf));
            return [...probabilities].map((probability, value) =>
              sigmas(counts[value] ?? 0, shots.length, probability),
            );
          });
          expect(Math.max(...deviations), describeTarget(target)).toBeLessThan(5);
        }
      }
    });

    it('gives the same counts for a seed as one shard on the CPU', async () => {
      const countsOn = (target: Target) =>
        sampleOn(target, qubits, steps, (state) => state.sample(SHOTS, { seed: SEED }));
      const plain = await countsOn({
        options: { backend: 'cpu', precision: 'f64', shards: 1, mpi: 'off' },
      });
      expect(Object.values(plain).reduce((sum, count) => sum + count)).toBe(SHOTS);
      for (const target of targets) {
        // In single precision, rounding decides about one draw in a million.
        const allowed = target.options.precision === 'f32' ? 2 : 0;
        const apart = shotsApart(await countsOn(target), plain);
        expect(apart, describeTarget(target)).toBeLessThanOrEqual(allowed);
      }
    });

    it('draws nothing but the one outcome of a basis state', async () => {
      const flips = [step('h', [0]), step('h', [0]), step('x', [qubits - 1]), step('y', [1])];
      const key = `1${'0'.repeat(qubits - 3)}10`;
      for (const target of targets) {
        const counts = await sampleOn(target, qubits, flips, (state) =>
          state.sample(100, { seed: SEED }),
        );
        expect(counts, describeTarget(target)).toEqual({ [key]: 100 });
      }
    });
  });
}
