import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { firstKey, keyAfter, splitShots, threefry } from '../../src/statevec/history.js';
import { range } from '../support/random.js';
import { shotsApart, sigmas, tally } from '../support/statistics.js';

it('has the published values of Threefry', () => {
  expect(threefry([0, 0], 0, 0)).toEqual([0x6b200159, 0x99ba4efe]);
  expect(threefry([0x13198a2e, 0x03707344], 0x243f6a88, 0x85a308d3)).toEqual([
    0xc4923a9c, 0x483df7a0,
  ]);
});

describe('splitShots', () => {
  const shots = fc.integer({ min: 1, max: 100_000 });
  const key = fc.maxSafeNat().map(firstKey);

  it('gives every shot to a possible outcome, in proportion to its weight', () => {
    const weights = fc.array(fc.oneof(fc.constant(0), fc.nat(1000)), { maxLength: 6 });
    fc.assert(
      fc.property(shots, weights, key, (count, list, start) => {
        const total = list.reduce((sum, weight) => sum + weight, 0);
        fc.pre(total > 0);
        const shares = splitShots(count, list, start);
        expect(shares.reduce((sum, share) => sum + share)).toBe(count);
        shares.forEach((share, at) =>
          expect(sigmas(share, count, list[at] / total)).toBeLessThan(5),
        );
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it('is binomial over the stops of a history', () => {
    let history = firstKey(1);
    const draws = range(40_000).map(
      () => splitShots(3, [0.3, 0.7], (history = keyAfter(history, 0)))[0],
    );
    const seen = tally(draws);
    [0.343, 0.441, 0.189, 0.027].forEach((probability, zeros) =>
      expect(sigmas(seen[zeros], draws.length, probability)).toBeLessThan(5),
    );
  });

  it('lets neither rounding at one half nor one more shot move the others', () => {
    fc.assert(
      fc.property(shots, key, (count, start) => {
        const even = splitShots(count, [0.5, 0.5], start);
        expect(splitShots(count, [0.5 - 1e-15, 0.5], start)).toEqual(even);
        expect(splitShots(count, [0.5 + 1e-15, 0.5], start)).toEqual(even);
        const split = (total: number) =>
          Object.fromEntries(splitShots(total, [0.3, 0.7], start).entries());
        expect(shotsApart(split(count), split(count + 1))).toBe(0.5);
      }),
      { seed: 1, numRuns: 100 },
    );
  });
});
