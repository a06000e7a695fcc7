import fc, { type Arbitrary } from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { Gate } from '../../../src/circuit/gates.js';
import { place } from '../../../src/devices/place.js';
import type { PauliString } from '../../../src/plan/pauli/pauli-passes.js';
import { ScheduleCache } from '../../../src/plan/schedule/cache.js';
import { readRange } from '../../../src/statevec/access.js';
import { marginals, mostLikely } from '../../../src/statevec/observe/distribution.js';
import { overlap } from '../../../src/statevec/observe/overlap.js';
import { addPauliSum, expectPaulis } from '../../../src/statevec/observe/paulis.js';
import { ShardedState } from '../../../src/statevec/sharded-state.js';
import { buildCircuit } from '../../support/build-circuit.js';
import { everyGate, partlyAsleep } from '../../support/circuit-families.js';
import { range } from '../../support/random.js';
import { distance, evolve, step, zeroState, type Step } from '../../support/reference.js';
import { describeTarget, select, type Target } from '../../support/targets.js';
import { scaled, seedFor } from '../settings.js';

interface Case {
  readonly qubits: number;
  readonly steps: readonly Step[];
  /** Each has a letter of I, X, Y and Z for each qubit. */
  readonly words: readonly string[];
  readonly someQubits: readonly number[];
}

type Check = (sharded: ShardedState, tolerance: number, target: Target) => Promise<void>;

/** Strings of every weight: those on all the qubits flip more than a shard has. */
function cases(fewest: number, most: number): Arbitrary<Case> {
  return fc.noShrink(
    fc.integer({ min: fewest, max: most }).chain((qubits) => {
      const word = (letters: string) =>
        fc.string({ unit: fc.constantFrom(...letters), minLength: qubits, maxLength: qubits });
      return fc.record({
        qubits: fc.constant(qubits),
        steps: fc.oneof(everyGate(range(qubits)), partlyAsleep(range(qubits))),
        words: fc.array(fc.oneof(word('IIIIIIIXYZ'), word('IZ'), word('IXYZ'), word('XY')), {
          minLength: 12,
          maxLength: 20,
        }),
        someQubits: fc.shuffledSubarray(range(qubits), { minLength: 1 }),
      });
    }),
  );
}

function stringOf(word: string): PauliString {
  const maskOf = (letters: string) =>
    [...word].reduce(
      (mask, letter, qubit) => mask + (letters.includes(letter) ? 2 ** qubit : 0),
      0,
    );
  return { flips: maskOf('XY'), signs: maskOf('YZ') };
}

function imageOf(state: Float64Array, word: string): Float64Array {
  const names = { X: 'x', Y: 'y', Z: 'z' } as const;
  return evolve(
    state,
    [...word].flatMap((letter, qubit) =>
      letter === 'I' ? [] : step(names[letter as 'X'], [qubit]),
    ),
  );
}

function overlapOf(bra: Float64Array, ket: Float64Array): [number, number] {
  const sum: [number, number] = [0, 0];
  for (let at = 0; at < bra.length; at += 2) {
    sum[0] += bra[at] * ket[at] + bra[at + 1] * ket[at + 1];
    sum[1] += bra[at] * ket[at + 1] - bra[at + 1] * ket[at];
  }
  return sum;
}

const gatesOf = (qubits: number, steps: readonly Step[]) =>
  buildCircuit(qubits, steps).instructions as Gate[];
const readAll = (sharded: ShardedState, qubits: number) => readRange(sharded, 0, 2 ** qubits);

async function withShardedState(
  target: Target,
  qubits: number,
  use: (sharded: ShardedState) => Promise<void>,
): Promise<void> {
  const sharded = await ShardedState.allocate(
    qubits,
    (await place(qubits, select(target, qubits))).placement,
  );
  await use(sharded).finally(() => sharded.dispose());
}

/** Compares what the sharded finds out about a state, beyond its amplitudes, with the reference. */
export function observationSuite(
  name: string,
  targets: readonly Target[],
  mostQubits: number,
): void {
  const sizes = [
    { fewest: 1, most: 9, runs: 4 },
    { fewest: mostQubits - 2, most: mostQubits - 1, runs: 1 },
  ];
  describe.each(sizes)('observing $fewest to $most qubits', ({ fewest, most, runs }) => {
    /** The sharded has run the case's steps, and has `spare` qubits more than they use. */
    function holds(
      title: string,
      prepare: (test: Case, state: Float64Array) => Check,
      spare = 0,
    ): void {
      const property = fc.asyncProperty(cases(fewest, most), async (test) => {
        const check = prepare(test, evolve(zeroState(test.qubits), test.steps));
        for (const target of targets) {
          await withShardedState(target, test.qubits + spare, async (sharded) => {
            await sharded.apply(gatesOf(test.qubits, test.steps));
            await check(sharded, target.options.precision === 'f32' ? 3e-5 : 1e-11, target);
          }).catch((cause: unknown) => {
            throw new Error(`on ${describeTarget(target)}`, { cause });
          });
        }
      });
      const seed = seedFor(`${name} ${title} ${fewest}`);
      it(title, () => fc.assert(property, { seed, numRuns: scaled(runs), unbiased: true }));
    }

    holds('Pauli strings, which leave the state as it was', ({ qubits, words }, state) => {
      const expected = words.map((word) => overlapOf(state, imageOf(state, word))[0]);
      return async (sharded, tolerance) => {
        expect(distance(await expectPaulis(sharded, words.map(stringOf)), expected)).toBeLessThan(
          tolerance,
        );
        expect(distance(await readAll(sharded, qubits), state)).toBeLessThan(tolerance);
      };
    });

    holds(
      'a sum of Pauli strings, applied across an ancilla',
      ({ qubits, words }, state) => {
        const weights = words.map((_, at) => Math.cos(at) / 4);
        const expected = new Float64Array(2 * state.length);
        expected.set(state);
        words.forEach((word, at) =>
          imageOf(state, word).forEach(
            (part, i) => (expected[state.length + i] += weights[at] * part),
          ),
        );
        return async (sharded, tolerance) => {
          await addPauliSum(sharded, words.map(stringOf), weights, qubits);
          expect(distance(await readAll(sharded, qubits + 1), expected)).toBeLessThan(tolerance);
        };
      },
      1,
    );

    holds('marginal probabilities and the likeliest outcomes', ({ qubits, someQubits }, state) => {
      const all = range(2 ** qubits).map(
        (index) => state[2 * index] ** 2 + state[2 * index + 1] ** 2,
      );
      const expected = new Float64Array(2 ** someQubits.length);
      all.forEach((probability, index) => {
        expected[someQubits.reduce((sum, qubit, at) => sum | (((index >> qubit) & 1) << at), 0)] +=
          probability;
      });
      const largest = all.toSorted((a, b) => b - a).slice(0, 3);
      return async (sharded, tolerance) => {
        expect(distance(await marginals(sharded, someQubits), expected)).toBeLessThan(tolerance);
        const outcomes = await mostLikely(sharded, 3);
        const found = largest.map((_, at) => outcomes.at(at)?.probability ?? 0);
        expect(distance(found, largest)).toBeLessThan(tolerance * Math.sqrt(largest[0]));
        for (const { index, probability } of outcomes)
          expect(Math.abs(probability - all[index])).toBeLessThan(tolerance);
      };
    });

    holds('the inner product, on one placement and on two', ({ qubits, steps }, state) => {
      const others = [...steps, step('u', [0], 1, 2, 3), step('rz', [qubits - 1], 1)];
      const expected = overlapOf(state, evolve(zeroState(qubits), others));
      return async (sharded, tolerance, target) => {
        for (const shards of new Set([target.options.shards, 1])) {
          await withShardedState(
            { ...target, options: { ...target.options, shards } },
            qubits,
            async (other) => {
              await other.apply(gatesOf(qubits, others));
              const { re, im } = await overlap(sharded, other);
              expect(distance([re, im], expected)).toBeLessThan(tolerance);
            },
          );
        }
      };
    });

    holds('an operator that is not unitary', ({ qubits, someQubits: [qubit] }, state) => {
      // [[0.6, 0.5 i], [0, 0.3]]
      const matrix = Float64Array.of(0.6, 0, 0, 0.5, 0, 0, 0.3, 0);
      const expected = state.map((part, at) => {
        if (at & (2 << qubit)) return 0.3 * part;
        return 0.6 * part + (at % 2 ? 0.5 : -0.5) * state[(at ^ 1) | (2 << qubit)];
      });
      return async (sharded, tolerance) => {
        await sharded.apply([{ kind: 'kraus', targets: [qubit], matrix }]);
        expect(distance(await readAll(sharded, qubits), expected)).toBeLessThan(tolerance);
      };
    });

    holds('a schedule bound again to other angles', ({ qubits, steps }) => {
      const points = [0.3, 0.7, 0].map((shift) =>
        steps.map((each) =>
          'angles' in each ? { ...each, angles: each.angles.map((angle) => angle + shift) } : each,
        ),
      );
      const expected = points.map((point) => evolve(zeroState(qubits), point));
      return async (sharded, tolerance) => {
        const schedules = new ScheduleCache();
        for (const [at, point] of points.entries()) {
          sharded.reset();
          await sharded.apply(gatesOf(qubits, point), { schedules, flushPhases: true });
          expect(distance(await readAll(sharded, qubits), expected[at])).toBeLessThan(tolerance);
        }
      };
    });
  });
}
