// The random numbers of a shot's history. They depend only on the seed and the outcomes so far, so
// neither the layout nor the order in which histories are visited changes them.

import { countInWord } from '../plan/bits.js';

/** Two 32-bit words that stand for a seed and the outcomes that followed it. */
export type HistoryKey = readonly [number, number];

/** What a key is hashed with: each use has random numbers of its own. */
const USE = { outcome: 0, coins: 1, half: 2, draws: 3, readout: 4 };
const ROTATIONS = [13, 15, 26, 6, 17, 29, 16, 24];
/** A point of [0, 1) has this many random bits. */
const POINT_BITS = 64;

export function firstKey(seed: number): HistoryKey {
  return [seed % 2 ** 32, Math.floor(seed / 2 ** 32)];
}

export function keyAfter(key: HistoryKey, outcome: number): HistoryKey {
  return threefry(key, USE.outcome, outcome);
}

/** What the readout errors of a batch's shots in one basis state are drawn with. */
export function readoutKey(key: HistoryKey, batch: number, index: number): HistoryKey {
  return threefry(threefry(key, USE.readout, batch), index % 2 ** 32, Math.floor(index / 2 ** 32));
}

/** One of a key's numbered streams, for chances that are known exactly and so cannot be rounded. */
export class Draws {
  readonly #key: HistoryKey;
  #used = 0;

  constructor(key: HistoryKey, stream: number) {
    this.#key = threefry(key, USE.draws, stream);
  }

  /** 53 random bits in [0, 1). */
  uniform(): number {
    const [high, low] = threefry(this.#key, this.#used++, 0);
    return (high * 2 ** 21 + (low >>> 11)) / 2 ** 53;
  }

  /** How many trials succeed. It skips from one success to the next, so rare ones cost little. */
  successes(trials: number, chance: number): number {
    if (chance === 0 || chance === 1) return chance * trials;
    const logOfFailure = Math.log1p(-chance);
    for (let found = 0, left = trials; ; found++) {
      left -= 1 + Math.floor(Math.log1p(-this.uniform()) / logOfFailure);
      if (left < 0) return found;
    }
  }
}

/**
 * Shares shots out among outcomes in proportion to their weights, of which one must be above 0.
 *
 * Each shot is a random point of [0, 1), and each outcome has an interval. The points do not depend
 * on the weights, so an error e in those moves only about `shots` * e shots.
 */
export function splitShots(shots: number, weights: readonly number[], key: HistoryKey): number[] {
  const total = weights.reduce((sum, weight) => sum + weight);
  let weightSoFar = 0;
  let shotsSoFar = 0;
  return weights.map((weight) => {
    weightSoFar += weight;
    const share = pointsBelow(weightSoFar / total, shots, key) - shotsSoFar;
    shotsSoFar += share;
    return share;
  });
}

/**
 * The points are never listed. Fair coins say how many lie in each half of an interval, and only
 * the half that holds the bound is looked into.
 */
function pointsBelow(bound: number, points: number, key: HistoryKey): number {
  if (bound >= 1) return points;
  let below = 0;
  for (let depth = 0; depth < POINT_BITS && points > 0 && bound > 0; depth++) {
    const lower = countHeads(points, key);
    const half = bound < 0.5 ? 0 : 1;
    below += half * lower;
    points = half === 0 ? lower : points - lower;
    bound = 2 * bound - half;
    key = threefry(key, USE.half, half);
  }
  return below;
}

/** One more coin leaves the earlier ones as they were. */
function countHeads(coins: number, key: HistoryKey): number {
  let heads = 0;
  for (let first = 0; first < coins; first += 32) {
    const [word] = threefry(key, USE.coins, first / 32);
    heads += countInWord(word >>> Math.max(0, first + 32 - coins));
  }
  return heads;
}

/** Threefry-2x32 with 20 rounds (Salmon and others, 2011), which needs only 32-bit arithmetic. */
export function threefry(key: HistoryKey, first: number, second: number): HistoryKey {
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
