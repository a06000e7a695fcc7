import { expect, it } from 'vitest';
import { Counts } from '../../src/statevec/counts.js';
import { range, seededRandom } from '../support/random.js';

it('adds up and sorts more keys than it sorts at once', async () => {
  const random = seededRandom(1);
  const keys = range(100_000).map(
    () =>
      `0 ${Math.floor(random() * 2 ** 17)
        .toString(2)
        .padStart(17, '0')}`,
  );
  const counts = new Counts();
  const expected = new Map<string, number>();
  for (const key of keys) counts.add(key, 2);
  for (const key of keys.sort()) expected.set(key, (expected.get(key) ?? 0) + 2);
  const found = await counts.toObject(async () => {});
  expect(JSON.stringify(Object.entries(found))).toBe(JSON.stringify([...expected]));
});
