// Which wires let the most waiting operations run? Both searches are deterministic: `effort` sets
// how much they try, never the clock.

import { MAX_BITS, and, bit, count, lowest, or, without, withoutLowest } from '../bits.js';
import type { Mask } from '../bits.js';
import { fits, worthWith, type Demands, type WireLimits } from './demands.js';

export interface WireChoice {
  readonly wires: Mask;
  readonly worth: number;
}

/** One number for each wire, reused from search to search. */
const tally = new Float64Array(MAX_BITS);

function addToEach(wires: Mask, amount: number): void {
  for (let rest = wires; rest !== 0; rest = withoutLowest(rest)) tally[lowest(rest)] += amount;
}

/** The wire among `wires` with the highest tally, the lowest of equals. */
function leader(wires: Mask): number {
  let best = lowest(wires);
  for (let rest = wires; rest !== 0; rest = withoutLowest(rest)) {
    if (tally[lowest(rest)] > tally[best]) best = lowest(rest);
  }
  return best;
}

/** A few wires out of many: a tile's, or a round's. It holds no wire that adds nothing. */
export function chooseFew(demands: Demands, room: WireLimits, effort: number): WireChoice {
  const { needs } = demands;
  let all = 0;
  for (const need of needs) all = or(all, need);
  if (fits(all, room)) return { wires: all, worth: worthWith(demands, all) };

  let best = grow(demands, room, 0);
  const seeds = Math.min(effort - 1, needs.length);
  for (let seed = 0; seed < seeds; seed++) {
    const choice = grow(demands, room, needs[Math.floor(((seed + 0.5) * needs.length) / seeds)]);
    if (choice.worth > best.worth) best = choice;
  }
  return best;
}

/** Adds the wire that brings the most demands closest to being met, until none fits. */
function grow({ needs, worths }: Demands, room: WireLimits, seed: Mask): WireChoice {
  const open: number[] = [];
  for (let index = 0; index < needs.length; index++) open.push(index);
  let wires = seed;
  let used = 0;
  let worth = 0;
  for (let openCount = open.length; ;) {
    const vacant = room.size - count(wires);
    const vacantFresh = room.fresh - count(without(wires, room.kept));
    let wanted = 0;
    let stillOpen = 0;
    tally.fill(0);
    for (let at = 0; at < openCount; at++) {
      const index = open[at];
      const missing = without(needs[index], wires);
      const distance = count(missing);
      if (distance === 0) {
        worth += worths[index];
        used = or(used, needs[index]);
      } else if (distance <= vacant && count(without(missing, room.kept)) <= vacantFresh) {
        open[stillOpen++] = index;
        wanted = or(wanted, missing);
        addToEach(missing, worths[index] / (distance * distance));
      }
    }
    if (wanted === 0) return { wires: used, worth };
    openCount = stillOpen;
    wires += bit(leader(wanted));
  }
}

/**
 * `size` wires to do without, from `pool`, such that the least is held up: a stage's global wires,
 * or those that sleep longest. The most dispensable comes first, and `preferred` wires win ties.
 */
export function chooseDispensable(
  demands: Demands,
  pool: Mask,
  size: number,
  effort: number,
  preferred: Mask = 0,
): number[] {
  return rankDispensable(demands, pool, size, effort, preferred)[0];
}

/** Up to `effort` such choices, the best first. */
export function rankDispensable(
  demands: Demands,
  pool: Mask,
  size: number,
  effort: number,
  preferred: Mask,
): number[][] {
  const TIE = 1e-6;
  let beam = [{ order: [] as number[], wires: 0, loss: 0 }];
  for (let step = 0; step < size; step++) {
    const next = new Map<Mask, (typeof beam)[number]>();
    for (const { order, wires, loss } of beam) {
      tally.fill(0);
      demands.needs.forEach((need, index) => {
        if (and(need, wires) === 0) addToEach(and(need, pool), -demands.worths[index]);
      });
      addToEach(preferred, TIE);
      let rest = without(pool, wires);
      for (let tried = 0; tried < effort && rest !== 0; tried++) {
        const wire = leader(rest);
        rest -= bit(wire);
        const more = wires + bit(wire);
        if (next.has(more)) continue;
        next.set(more, { order: [...order, wire], wires: more, loss: loss - tally[wire] });
      }
    }
    beam = [...next.values()].sort((a, b) => a.loss - b.loss).slice(0, effort);
  }
  return beam.map(({ order }) => order);
}
