import fc from 'fast-check';
import { expect, test } from 'vitest';
import { and, count, maskOf, members, or, without, xor } from '../../src/plan/bits.js';

const mask = fc.oneof(...[8, 31, 32, 33, 52].map((bits) => fc.bigInt(0n, 2n ** BigInt(bits) - 1n)));

test('masks of up to 52 bits agree with bigints', () => {
  fc.assert(
    fc.property(mask, mask, (a, b) => {
      const [x, y] = [Number(a), Number(b)];
      expect([and(x, y), or(x, y), xor(x, y), without(x, y)]).toEqual(
        [a & b, a | b, a ^ b, a & ~b].map(Number),
      );
      expect(count(x)).toBe(a.toString(2).replaceAll('0', '').length);
      expect(maskOf(members(x))).toBe(x);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
