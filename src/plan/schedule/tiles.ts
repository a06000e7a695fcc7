// Chooses the wires of each pass's tile.

import { and, bit, count, maskOf, members, or, without, type Mask } from '../bits.js';
import { costOf, type Operation } from '../operation.js';
import { tileEffortFor, type Target } from '../target.js';
import { chooseDispensable, chooseFew, type WireChoice } from './choose.js';
import { findDemands, limitsOf } from './demands.js';

/** With this many wires asleep, a pass costs too little for more to matter. */
const MAX_KEPT_ASLEEP = 6;

/** Chooses tiles for a run of operations, and keeps wires asleep for as long as that pays. */
export class TileChooser {
  /** The wires that are to wake last, the very last first. */
  private readonly lastToWake: number[];

  constructor(
    operations: readonly Operation[],
    private readonly local: Mask,
    asleep: Mask,
    private readonly target: Target,
  ) {
    const sleepers = and(asleep, local);
    const worthSaving = count(local) - Math.max(target.maxTileBits, target.cheapBits - 4);
    const size = Math.min(count(sleepers), worthSaving, MAX_KEPT_ASLEEP);
    this.lastToWake =
      size <= 0
        ? []
        : chooseDispensable(
            findDemands(operations, limitsOf(local, count(local)), (op) =>
              costOf(op, target.costs),
            ),
            sleepers,
            size,
            1,
          );
  }

  /** The wires to move next, leaving room in the tile for `shared` of the wires `kept`. */
  choose(operations: readonly Operation[], kept: Mask, shared: number): Mask {
    const { target, lastToWake } = this;
    for (; ; lastToWake.pop()) {
      const pool = without(this.local, maskOf(lastToWake));
      const room = { pool, size: target.maxTileBits, kept, fresh: target.maxTileBits - shared };
      const effort = tileEffortFor(target, count(pool));
      const choice = chooseFew(
        findDemands(operations, room, (op) => costOf(op, target.costs)),
        room,
        effort,
      );
      if (lastToWake.length === 0 || this.pays(choice)) return choice.wires;
    }
  }

  /** Whether a pass over the smaller state saves more than it costs. */
  private pays({ worth }: WireChoice): boolean {
    return worth * (bit(this.lastToWake.length) - 1) > this.target.costs.pass;
  }
}

/**
 * Fills a tile up with the `spare` wires, awake ones first: a sleeping one would add work. The
 * lower their address bits, the longer the runs of memory that the tile covers.
 */
export function fillTile(
  wires: Mask,
  available: Mask,
  asleep: Mask,
  positionOf: readonly number[],
  target: Target,
): Mask {
  const byPosition = (mask: Mask): number[] =>
    members(without(mask, wires)).sort((a, b) => positionOf[a] - positionOf[b]);
  const awake = byPosition(without(available, asleep)).slice(0, target.maxTileBits - count(wires));
  const tile = or(wires, maskOf(awake));
  const missing = Math.max(0, target.minTileBits - count(tile));
  return tile + maskOf(byPosition(and(available, asleep)).slice(0, missing));
}
