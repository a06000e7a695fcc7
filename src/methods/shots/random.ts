// How shots share themselves out among outcomes. native/kernels/random.hpp has the generator, and
// native/kernels/batch/controller.hpp makes the same draws, so every method gives a seed's counts.

import { engineFor, type NativeRandom } from '../../platform/index.js';

/** Shots with the same outcomes so far. Their next draw follows from `key` and `events` alone. */
export interface ShotGroup {
  readonly shots: number;
  /** At first the seed. */
  readonly key: number;
  /** The events of chance that they have passed. */
  readonly events: number;
}

let native: NativeRandom | undefined;

export function generator(): NativeRandom {
  return (native ??= engineFor().random);
}

/** The seed of one of a call's points. The first has the call's own, which so repeats them all. */
export function seedOfPoint(seed: number, point: number): number {
  return keyOfPoint(seed, point);
}

/** The first key of a point's shots. Runs that are parts of one answer differ in their `stream`. */
export function keyOfPoint(seed: number, point: number, stream = 0): number {
  return point + stream === 0 ? seed : generator().keyOfPoint(seed, point, stream);
}

/** So many numbers from 0 up to 1. Each `lot` of a key has its own. */
export function uniforms(key: number, lot: number, count: number): Float64Array {
  const rows = generator().readoutCandidates(key, lot, count, 1);
  return new Float64Array(count).map((_, at) => rows[2 * at + 1]);
}

/** How many of a group's shots leave branch 0 at its next event. */
export function countLeaving({ shots, key, events }: ShotGroup, chance: number): number {
  return generator().binomial(shots, chance, key, events, 0);
}

/** So many of a group's shots, once they have taken a branch of its next event. */
export function groupAfter({ key, events }: ShotGroup, branch: number, shots: number): ShotGroup {
  if (branch > 0) key = generator().keyAfter(key, events, branch);
  return { shots, key, events: events + 1 };
}

/**
 * Shares those that leave among the branches from 1 to `count`, by halving, and gives the shots of
 * each that has some. Branch k has the weight `bounds[k]` - `bounds[k - 1]`, or without bounds, 1.
 */
export function shareAmong(
  { key, events }: ShotGroup,
  leaving: number,
  count: number,
  bounds?: readonly number[],
): [branch: number, shots: number][] {
  const upTo = (branch: number) => bounds?.[branch] ?? branch;
  const share = (shots: number, low: number, high: number): [number, number][] => {
    if (shots === 0) return [];
    if (high - low === 1) return [[high, shots]];
    const middle = Math.floor((low + high) / 2);
    const chance = (upTo(high) - upTo(middle)) / (upTo(high) - upTo(low));
    const upper = generator().binomial(shots, chance, key, events, middle);
    return share(shots - upper, low, middle).concat(share(upper, middle, high));
  };
  return share(leaving, 0, count);
}
