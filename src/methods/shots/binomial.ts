// A row of 2^31 fair coins. Counting the heads among the first so many takes too little time to
// hold up a signal, and one more coin leaves the earlier ones as they were.

import { countInWord } from '../../plan/bits.js';
import { toUniform, type Words } from './threefry.js';

/** This many are random bits. The rest come in blocks, each with one draw for all its heads. */
const PLAIN_COINS = 2 ** 17;
const BLOCK = 2 ** 12;

/** Random words for each 32-bit counter. The three ways of tossing below share no counter. */
type Random = (counter: number) => Words;

let chancesUpTo: Float64Array | undefined;

export function countHeads(coins: number, random: Random): number {
  const plain = Math.min(coins, PLAIN_COINS);
  let heads = 0;
  for (let first = 0; first < plain; first += 32) {
    const [word] = random(first / 32);
    heads += countInWord(word >>> Math.max(0, first + 32 - plain));
  }
  for (let first = plain; first < coins; first += BLOCK) {
    const inBlock = headsInBlock(toUniform(random(first)));
    heads += coins - first >= BLOCK ? inBlock : headsInPart(inBlock, first, coins, random);
  }
  return heads;
}

/** Inverts the binomial distribution. */
function headsInBlock(uniform: number): number {
  chancesUpTo ??= sumChances();
  let [low, high] = [0, BLOCK];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (uniform < chancesUpTo[middle]) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** For each number of heads, the chance that a block has no more. */
function sumChances(): Float64Array {
  // Outwards from the likeliest count, since 2^-BLOCK is too small for a number.
  const weights = new Float64Array(BLOCK + 1).fill(1);
  for (let heads = BLOCK / 2 + 1; heads <= BLOCK; heads++) {
    weights[heads] = weights[BLOCK - heads] = (weights[heads - 1] * (BLOCK + 1 - heads)) / heads;
  }
  let total = 0;
  const sums = weights.map((weight) => (total += weight));
  return sums.map((sum) => sum / total);
}

/** Takes the coins from `first` up to `end` out of a block with known heads, one at a time. */
function headsInPart(inBlock: number, first: number, end: number, random: Random): number {
  let heads = 0;
  for (let coin = first; coin < end; coin++) {
    const place = toUniform(random(2 ** 31 + coin)) * (first + BLOCK - coin);
    if (place < inBlock - heads) heads++;
  }
  return heads;
}
