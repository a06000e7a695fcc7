import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { RandomStream, firstKey, keyAfter, splitShots } from '../../src/methods/shots/random.js';
import { threefry } from '../../src/methods/shots/threefry.js';
import { range } from '../support/random.js';
import { shotsApart, sigmas, tally } from '../support/statistics.js';

it('has the published values of Threefry', () => {
  expect(threefry([0, 0], 0, 0)).toEqual([0x6b200159, 0x99ba4efe]);
  expect(threefry([0x13198a2e, 0x03707344], 0x243f6a88, 0x85a308d3)).toEqual([
    0xc4923a9c, 0x483df7a0,
  ]);
});

describe('splitShots', () => {
  // Beyond 2^17, shots are counted in blocks of 2^12.
  const endsOfBlocks = fc
    .integer({ min: 2 ** 5, max: 2 ** 7 })
    .map((blocks) => blocks * 2 ** 12 - 1);
  const shots = fc.oneof(
    { arbitrary: fc.integer({ min: 1, max: 100_000 }), weight: 6 },
    endsOfBlocks,
    fc.integer({ min: 100_000, max: 10_000_000 }),
  );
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

/** Counts must have the mean and the variance of the binomial distribution, within five sigma. */
function expectBinomial(counts: number[], trials: number, chance: number): void {
  const scores = counts.map(
    (count) => (count - trials * chance) / Math.sqrt(trials * chance * (1 - chance)),
  );
  const meanOf = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;
  expect(Math.abs(meanOf(scores))).toBeLessThan(5 / Math.sqrt(counts.length));
  const variance = meanOf(scores.map((score) => score ** 2));
  expect(Math.abs(variance - 1)).toBeLessThan(5 * Math.sqrt(2 / counts.length));
}

describe('very many trials', () => {
  const keys = range(1000).map(firstKey);

  it.each([
    ['a whole block', 2 ** 17, 2 ** 12],
    ['the start of a block', 2 ** 17 + 2 ** 12, 1000],
    ['the end of a block', 2 ** 17 + 3000, 1096],
    ['many blocks', 100, 2 ** 22],
  ])('are fair and independent in %s', (_, before, added) => {
    const heads = (shots: number, key: (typeof keys)[0]) => splitShots(shots, [1, 1], key)[0];
    const counts = keys.map((key) => heads(before + added, key) - heads(before, key));
    expectBinomial(counts, added, 0.5);
  });

  it('succeed as often as they should', () => {
    const counts = keys
      .slice(0, 300)
      .map((key) => new RandomStream(key, 0).successes(400_000, 0.3));
    expectBinomial(counts, 400_000, 0.3);
    const most = 2 ** 31 - 1;
    expect(sigmas(new RandomStream(keys[0], 0).successes(most, 0.3), most, 0.3)).toBeLessThan(5);
  });

  it.each([200, 20_000])('pick each outcome as often as they should, of %i', (picks) => {
    const pick = (uniform: number) => (uniform < 0.1 ? 1 : uniform < 0.5 ? 2 : uniform < 1 ? 4 : 5);
    const tallies = keys.map((key) => new RandomStream(key, 0).tally(picks, pick));
    for (const seen of tallies) expect(seen.get(1)! + seen.get(2)! + seen.get(4)!).toBe(picks);
    for (const [outcome, chance] of [
      [1, 0.1],
      [2, 0.4],
      [4, 0.5],
    ]) {
      const counts = tallies.map((seen) => seen.get(outcome)!);
      expectBinomial(counts, picks, chance);
    }
  });
});
