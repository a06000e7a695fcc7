// Random numbers as a hash of a key and a counter.

/** Two 32-bit words. */
export type Words = readonly [number, number];

const ROTATIONS = [13, 15, 26, 6, 17, 29, 16, 24];

/** Threefry-2x32 with 20 rounds (Salmon and others, 2011), which needs only 32-bit arithmetic. */
export function threefry(key: Words, first: number, second: number): Words {
  const schedule = [key[0] | 0, key[1] | 0, key[0] ^ key[1] ^ 0x1bd11bda];
  let left = (first + schedule[0]) | 0;
  let right = (second + schedule[1]) | 0;
  for (let round = 0; round < 20; round++) {
    const rotation = ROTATIONS[round % 8];
    left = (left + right) | 0;
    right = ((right << rotation) | (right >>> (32 - rotation))) ^ left;
    if (round % 4 === 3) {
      const injection = (round + 1) / 4;
      left = (left + schedule[injection % 3]) | 0;
      right = (right + schedule[(injection + 1) % 3] + injection) | 0;
    }
  }
  return [left >>> 0, right >>> 0];
}

/** 53 of the bits, as a number in [0, 1). */
export function toUniform([high, low]: Words): number {
  return (high * 2 ** 21 + (low >>> 11)) / 2 ** 53;
}
