import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { countLeaving, groupAfter, shareAmong } from '../../src/methods/shots/random.js';
import { range } from '../support/random.js';
import { sigmas, tally } from '../support/statistics.js';

const groupsOf = (shots: number, count: number) =>
  range(count).map((key) => ({ shots, key, events: 0 }));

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

describe('the shots that leave a group', () => {
  it.each([
    [3, 0.7],
    [9, 0.5],
    [40, 0.02],
    [40, 0.9],
    [21, 0.5],
    [60, 0.3],
    [200, 0.8],
  ])('have the binomial distribution, for %i at %f', (shots, chance) => {
    const DRAWS = 100_000;
    const seen = tally(groupsOf(shots, DRAWS).map((group) => countLeaving(group, chance)));
    let probability = (1 - chance) ** shots;
    for (const count of range(shots + 1)) {
      if (probability * DRAWS > 20)
        expect(sigmas(seen[count] ?? 0, DRAWS, probability)).toBeLessThan(5);
      probability *= ((chance / (1 - chance)) * (shots - count)) / (count + 1);
    }
  });

  it.each([
    [400_000, 0.3],
    [2 ** 31 - 1, 0.5],
    [2 ** 31 - 1, 3e-9],
  ])('have its mean and variance, for %i at %f', (shots, chance) => {
    expectBinomial(
      groupsOf(shots, 5000).map((group) => countLeaving(group, chance)),
      shots,
      chance,
    );
  });

  it.each([0, 1])('are independent from event to event along branch %i', (branch) => {
    let group = { shots: 1000, key: 1, events: 0 };
    const counts = range(10_000).map(() =>
      countLeaving((group = groupAfter(group, branch, 1000)), 0.3),
    );
    expectBinomial(
      range(5000).map((at) => counts[2 * at] + counts[2 * at + 1]),
      2000,
      0.3,
    );
  });

  it('do not depend on rounding in a probability of one half', () => {
    fc.assert(
      fc.property(fc.integer({ min: 1, max: 1_000_000 }), fc.maxSafeNat(), (shots, key) => {
        const at = (chance: number) => countLeaving({ shots, key, events: 0 }, chance);
        expect([at(0.5 - 1e-15), at(0.5 + 1e-15)]).toEqual([at(0.5), at(0.5)]);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  it.each([200, 20_000])('take each branch as often as they should, of %i', (shots) => {
    const shares = groupsOf(shots, 1000).map(
      (group) => new Map(shareAmong(group, shots, 5, [0, 0.2, 1, 1, 2, 2])),
    );
    for (const seen of shares) expect([...seen.keys()]).toEqual([1, 2, 4]);
    for (const [branch, chance] of [
      [1, 0.1],
      [2, 0.4],
      [4, 0.5],
    ]) {
      expectBinomial(
        shares.map((seen) => seen.get(branch)!),
        shots,
        chance,
      );
    }
  });
});
