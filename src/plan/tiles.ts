// Chooses the wires of each pass's tile.

import { and, bit, count, maskOf, members, or, without, type Mask } from './bits.js';
import { chooseFew, chooseSpare, type Choice } from './choose.js';
import { findDemands, roomOf } from './demands.js';
import { costOf, type Operation } from './operation.js';
import { effortFor, type Target } from './target.js';

/** With this many wires asleep, a pass costs too little for more to matter. */
const MAX_KEPT_ASLEEP = 6;

/** Chooses tiles for a run of operations, and keeps wires asleep for as long as that pays. */
export class TileChooser {
  /** The wires that are to wake last, the very last first. */
  private readonly lateRisers: number[];

  constructor(
    operations: readonly Operation[],
    private readonly local: Mask,
    asleep: Mask,
    private readonly target: Target,
  ) {
    const sleepers = and(asleep, local);
    const worthSaving = count(local) - Math.max(target.maxTileBits, target.cheapBits - 4);
    const size = Math.min(count(sleepers), worthSaving, MAX_KEPT_ASLEEP);
    this.lateRisers =
      size <= 0
        ? []
        : chooseSpare(
            findDemands(operations, roomOf(local, count(local)), costOf),
            sleepers,
            size,
            1,
          );
  }

  /** The wires to move next, leaving room in the tile for `shared` of the wires `kept`. */
  choose(operations: readonly Operation[], kept: Mask, shared: number): Mask {
    const { target, lateRisers } = this;
    for (; ; lateRisers.pop()) {
      const pool = without(this.local, maskOf(lateRisers));
      const room = { pool, size: target.maxTileBits, kept, fresh: target.maxTileBits - shared };
      const effort = effortFor(target, count(pool));
      const choice = chooseFew(findDemands(operations, room, costOf), room, effort);
      if (lateRisers.length === 0 || this.pays(choice)) return choice.wires;
    }
  }

  /** Whether a pass over the smaller state saves more than it costs. */
  private pays({ worth }: Choice): boolean {
    return worth * (bit(this.lateRisers.length) - 1) > this.target.passCost;
  }
}

/**
 * Fills a tile up with the `spare` wires, awake ones first: a sleeping one would add work. The
 * lower their address bits, the longer the runs of memory that the tile covers.
 */
export function fillTile(
  wires: Mask,
  spare: Mask,
  asleep: Mask,
  positionOf: readonly number[],
  target: Target,
): Mask {
  const byPosition = (mask: Mask): number[] =>
    members(without(mask, wires)).sort((a, b) => positionOf[a] - positionOf[b]);
  const awake = byPosition(without(spare, asleep)).slice(0, target.maxTileBits - count(wires));
  const tile = or(wires, maskOf(awake));
  const missing = Math.max(0, target.minTileBits - count(tile));
  return tile + maskOf(byPosition(and(spare, asleep)).slice(0, missing));
}
