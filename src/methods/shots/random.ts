// The random numbers of a shot's history. They depend only on the seed and the outcomes so far, so
// neither the layout nor the order in which histories are visited changes them.

import { countHeads } from './binomial.js';
import { threefry, toUniform, type Words } from './threefry.js';

/** Stands for a seed and the outcomes that followed it. */
export type HistoryKey = Words;

/** What a key is hashed with: each use has random numbers of its own. */
const USE = { outcome: 0, coins: 1, half: 2, draws: 3, readout: 4, point: 5 };
/** A point of [0, 1) has this many random bits. */
const POINT_BITS = 64;
/** More successes, or more picks, than these are quicker to count than to draw one by one. */
const MAX_DRAWN = { successes: 2 ** 16, picks: 2 ** 8 };
/** The distance between uniform numbers. */
const STEP = 2 ** -53;

export function firstKey(seed: number): HistoryKey {
  return [seed % 2 ** 32, Math.floor(seed / 2 ** 32)];
}

/** The seed of one of a call's points. The first has the call's own, which so repeats them all. */
export function seedOfPoint(seed: number, point: number): number {
  return point === 0 ? seed : toUniform(threefry(firstKey(seed), USE.point, point)) * 2 ** 53;
}

export function keyAfter(key: HistoryKey, outcome: number): HistoryKey {
  return threefry(key, USE.outcome, outcome);
}

/** What the readout errors of a batch's shots in one basis state are drawn with. */
export function readoutKey(key: HistoryKey, batch: number, index: number): HistoryKey {
  return threefry(threefry(key, USE.readout, batch), index % 2 ** 32, Math.floor(index / 2 ** 32));
}

/** One of a key's numbered streams, for chances that are known exactly and so cannot be rounded. */
export class RandomStream {
  private readonly key: HistoryKey;
  private used = 0;

  constructor(key: HistoryKey, stream: number) {
    this.key = threefry(key, USE.draws, stream);
  }

  /** 53 random bits in [0, 1). */
  uniform(): number {
    return toUniform(this.next());
  }

  /** How many trials fail before one succeeds. */
  failures(chance: number): number {
    return chance === 0 ? Infinity : Math.floor(Math.log1p(-this.uniform()) / Math.log1p(-chance));
  }

  /** How many trials succeed. It skips from one success to the next, so rare ones cost little. */
  successes(trials: number, chance: number): number {
    if (chance === 0 || chance === 1) return chance * trials;
    if (chance * trials > MAX_DRAWN.successes) return pointsBelow(chance, trials, this.next());
    const logOfFailure = Math.log1p(-chance);
    for (let found = 0, left = trials; ; found++) {
      left -= 1 + Math.floor(Math.log1p(-this.uniform()) / logOfFailure);
      if (left < 0) return found;
    }
  }

  /** How often `pick` gives each outcome for so many uniform numbers. It must never fall. */
  tally(picks: number, pick: (uniform: number) => number): Map<number, number> {
    const seen = new Map<number, number>();
    const add = (outcome: number, times: number) =>
      void seen.set(outcome, (seen.get(outcome) ?? 0) + times);
    const visit = (from: number, steps: number, points: number): void => {
      const at = (step: number) => pick(from + step * STEP);
      if (points <= MAX_DRAWN.picks) {
        for (let left = points; left > 0; left--) add(at(Math.floor(this.uniform() * steps)), 1);
      } else if (at(0) === at(steps - 1)) {
        add(at(0), points);
      } else {
        const lower = headsOf(points, this.next());
        visit(from, steps / 2, lower);
        visit(from + (steps / 2) * STEP, steps / 2, points - lower);
      }
    };
    visit(0, 1 / STEP, picks);
    return seen;
  }

  private next(): Words {
    return threefry(this.key, this.used++, 0);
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
    const lower = headsOf(points, key);
    const half = bound < 0.5 ? 0 : 1;
    below += half * lower;
    points = half === 0 ? lower : points - lower;
    bound = 2 * bound - half;
    key = threefry(key, USE.half, half);
  }
  return below;
}

function headsOf(coins: number, key: HistoryKey): number {
  return countHeads(coins, (counter) => threefry(key, USE.coins, counter));
}
