import fc from 'fast-check';
import { expect } from 'vitest';
import type { PlacementOptions } from '../../src/placement/options.js';
import { StateVector } from '../../src/run/state-vector.js';
import { scaled, seedFor } from '../conformance/settings.js';
import { range } from '../support/random.js';
import { PRECISIONS } from '../support/targets.js';
import { withState } from '../support/with-state.js';

export interface Swap {
  readonly pairs: [number, number][];
  readonly mask: [number, number][];
}

/** The plain permutation, one index at a time. */
export function swapPlainly(values: Float32Array | Float64Array, { pairs, mask }: Swap) {
  const masked = mask.reduce((bits, [bit]) => bits | (1 << bit), 0);
  const ones = mask.reduce((bits, [bit, value]) => bits | (value << bit), 0);
  const pairMasks = pairs.map(([a, b]) => (1 << a) | (1 << b));
  const swapped = values.slice();
  for (let index = 0; 2 * index < values.length; index++) {
    if ((index & masked) !== ones) continue;
    let source = index;
    for (const pair of pairMasks) {
      const differ = (index & pair) !== 0 && (index & pair) !== pair;
      if (differ) source ^= pair;
    }
    swapped[2 * index] = values[2 * source];
    swapped[2 * index + 1] = values[2 * source + 1];
  }
  return swapped;
}

/** All different, with bits set in every byte, and with a negative zero among them. */
export function distinctAmplitudes(qubits: number, precision: 'f32' | 'f64') {
  const zeros = new (precision === 'f32' ? Float32Array : Float64Array)(2 * 2 ** qubits);
  return zeros.map((_, at) => (at % 2 === 0 ? -at : at) * Math.PI);
}

/** Swaps and reads the state, which holds `values`, and compares the bytes. Gives the new values. */
export async function expectSwap(
  state: StateVector,
  values: Float32Array | Float64Array,
  swap: Swap,
) {
  await state.swapIndexBits(swap.pairs, { mask: swap.mask });
  const [found, expected] = [await state.toArray(), swapPlainly(values, swap)];
  expect(found).toHaveLength(expected.length);
  expect(expected.findIndex((value, at) => !Object.is(value, found[at]))).toBe(-1);
  return expected;
}

/** Any pairs and mask; or pairs of the lowest bits with the highest, which have their own kernel. */
function swaps(qubits: number): fc.Arbitrary<Swap> {
  const bits = range(qubits);
  const shuffled = (items: number[]) => fc.shuffledSubarray(items, { minLength: items.length });
  const ends = Math.min(5, qubits >> 1);
  const lowWithHigh = fc
    .tuple(shuffled(bits.slice(0, ends)), shuffled(bits.slice(qubits - ends)))
    .map(([low, high]) => [
      ...low.flatMap((bit, at) => [bit, high[at]]),
      ...bits.slice(ends, qubits - ends),
    ]);
  const pairCount = fc.oneof(
    fc.nat(qubits >> 1),
    fc.constant(Math.min(qubits >> 1, 1)),
    fc.constant(ends),
  );
  return fc
    .tuple(fc.oneof(shuffled(bits), lowWithHigh), pairCount, fc.array(fc.nat(1), { maxLength: 3 }))
    .map(([order, count, values]) => ({
      pairs: range(count).map((pair): [number, number] => [order[2 * pair], order[2 * pair + 1]]),
      mask: order
        .slice(2 * count, 2 * count + values.length)
        .map((bit, at): [number, number] => [bit, values[at]]),
    }));
}

/** Checks random swaps on 1 to 17 qubits and up to 128 shards, in both precisions and networks. */
export async function checkSwaps(
  name: string,
  place: PlacementOptions,
  runs: number,
): Promise<void> {
  const fewestBits = Math.ceil(Math.log2(place.gpus ?? 1));
  const cases = fc.integer({ min: Math.max(fewestBits, 1), max: 17 }).chain((qubits) =>
    fc.record({
      qubits: fc.constant(qubits),
      globalBits: fc.integer({ min: fewestBits, max: Math.min(qubits, 7) }),
      precision: fc.constantFrom(...PRECISIONS),
      network: fc.constantFrom('switch' as const, 'full-mesh' as const),
      sequence: fc.array(swaps(qubits), { minLength: 3, maxLength: 3 }),
    }),
  );
  const property = fc.asyncProperty(cases, async ({ qubits, globalBits, sequence, ...rest }) => {
    let values = distinctAmplitudes(qubits, rest.precision);
    const options = { ...place, ...rest, shards: 2 ** globalBits };
    await withState(StateVector.fromArray(values, options), async (state) => {
      for (const swap of sequence) values = await expectSwap(state, values, swap);
    });
  });
  await fc.assert(property, { seed: seedFor(name), numRuns: scaled(runs), unbiased: true });
}

/** Every number of low bits with as many global ones, beside a high pair, on shards of many blocks. */
export async function checkLowBitSwaps(place: PlacementOptions): Promise<void> {
  const QUBITS = 18;
  for (const precision of PRECISIONS) {
    for (const network of ['switch', 'full-mesh'] as const) {
      let values = distinctAmplitudes(QUBITS, precision);
      const creation = StateVector.fromArray(values, { ...place, precision, network, shards: 32 });
      await withState(creation, async (state) => {
        for (let count = 1; count <= 5; count++) {
          const pairs = range(count).map((bit): [number, number] => [bit, QUBITS - 1 - bit]);
          values = await expectSwap(state, values, { pairs, mask: [] });
        }
      });
    }
  }
}
