// Sets of up to 52 bits, held in ordinary numbers. JavaScript's own operators stop at 32 bits, and
// bigints would slow the planner severalfold.

/** A whole number below 2^53, read as a set of wires or of address bits. */
export type Mask = number;

export const MAX_BITS = 52;

const WORD = 2 ** 32;
const SMALL = 0x7fffffff;
const BITS = Array.from({ length: MAX_BITS + 1 }, (_, index) => 2 ** index);

export function bit(index: number): Mask {
  return index < 31 ? 1 << index : BITS[index];
}

/** The bits below `count`. */
export function firstBits(count: number): Mask {
  return bit(count) - 1;
}

/** Bits 0 to 31, as a signed 32-bit word. */
export function lowWord(mask: Mask): number {
  return mask | 0;
}

/** Bits 32 and up. */
export function highWord(mask: Mask): number {
  return mask <= SMALL ? 0 : (mask / WORD) | 0;
}

function fromWords(low: number, high: number): Mask {
  return high === 0 && low >= 0 ? low : high * WORD + (low >>> 0);
}

export function and(a: Mask, b: Mask): Mask {
  return a <= SMALL || b <= SMALL ? a & b : fromWords(a & b, highWord(a) & highWord(b));
}

export function or(a: Mask, b: Mask): Mask {
  return a <= SMALL && b <= SMALL ? a | b : a + (b - and(a, b));
}

export function xor(a: Mask, b: Mask): Mask {
  return a <= SMALL && b <= SMALL ? a ^ b : or(a, b) - and(a, b);
}

export function without(a: Mask, b: Mask): Mask {
  return a - and(a, b);
}

export function has(mask: Mask, index: number): boolean {
  return and(mask, bit(index)) !== 0;
}

export function countInWord(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

export function count(mask: Mask): number {
  return mask <= SMALL ? countInWord(mask) : countInWord(mask | 0) + countInWord(highWord(mask));
}

/** The index of the lowest bit of a mask that is not empty. */
export function lowest(mask: Mask): number {
  const low = mask | 0;
  if (low !== 0) return 31 - Math.clz32(low & -low);
  const high = highWord(mask);
  return 63 - Math.clz32(high & -high);
}

export function withoutLowest(mask: Mask): Mask {
  return mask <= SMALL ? mask & (mask - 1) : mask - bit(lowest(mask));
}

/** The indices of the bits, in increasing order. */
export function members(mask: Mask): number[] {
  const indices: number[] = [];
  for (let rest = mask; rest !== 0; rest = withoutLowest(rest)) indices.push(lowest(rest));
  return indices;
}

/** The mask of distinct indices. */
export function maskOf(indices: readonly number[]): Mask {
  let mask = 0;
  for (const index of indices) mask += bit(index);
  return mask;
}

/** Moves each bit i to `destinations[i]`. */
export function permute(mask: Mask, destinations: readonly number[]): Mask {
  let moved = 0;
  for (let rest = mask; rest !== 0; rest = withoutLowest(rest)) {
    moved += bit(destinations[lowest(rest)]);
  }
  return moved;
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}
