import fc from 'fast-check';
import { expect, it } from 'vitest';
import { KeyWriter } from '../../src/circuit/classical/shot-record.js';
import { LimitError } from '../../src/errors.js';
import { Counts } from '../../src/methods/shots/counts.js';
import { seededRandom } from '../support/random.js';

const rest = () => Promise.resolve();

it('adds up records of any width in any order, and lists them by key', async () => {
  const shapes = fc.tuple(
    fc.integer({ min: 1, max: 100 }),
    fc.integer({ min: 1, max: 3000 }),
    fc.nat(),
  );
  const property = fc.asyncProperty(shapes, async ([bits, shots, seed]) => {
    const random = seededRandom(seed);
    const varying = Array.from({ length: 12 }, () => BigInt(Math.floor(random() * bits)));
    const counts = new Counts(new KeyWriter([{ name: 'c', size: bits }]));
    const expected = new Map<string, number>();
    for (let shot = 0; shot < shots; shot++) {
      const value = varying.reduce((sum, bit) => sum | (random() < 0.5 ? 1n << bit : 0n), 0n);
      counts.add(
        Uint32Array.from([0n, 32n, 64n, 96n], (low) => Number(BigInt.asUintN(32, value >> low))),
        2,
      );
      const key = value.toString(2).padStart(bits, '0');
      expected.set(key, (expected.get(key) ?? 0) + 2);
    }
    await counts.finish(rest);
    const listed = Array.from({ length: counts.size }, (_, at) => [
      counts.keyAt(at),
      counts.shotsAt(at),
    ]);
    expect(listed).toEqual([...expected].sort(([a], [b]) => (a < b ? -1 : 1)));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

it.each([
  [32, 8_000_000],
  [2 ** 16, 2 ** 14],
])('refuses keys of %i bits after %i, before it has written any', (size, limit) => {
  const counts = new Counts(new KeyWriter([{ name: 'c', size }]));
  const record = new Uint32Array(size / 32);
  for (; record[0] < limit; record[0]++) counts.add(record, 1);
  expect(() => counts.add(record, 1)).toThrow(LimitError);
});

it.each([
  [2 ** 24, 2e7, true],
  [2 ** 24, 1e7, false],
  [7.9e6, 2e9, false],
])(
  'tells from the first shots of %i outcomes whether %i pass the limit',
  (outcomes, total, passes) => {
    const counts = new Counts(new KeyWriter([{ name: 'c', size: 32 }]));
    const random = seededRandom(1);
    for (let shot = 0; shot < 2 ** 19; shot++) counts.add(Uint32Array.of(random() * outcomes), 1);
    if (passes) expect(() => counts.checkRoomFor(total)).toThrow(LimitError);
    else expect(() => counts.checkRoomFor(total)).not.toThrow();
  },
);
