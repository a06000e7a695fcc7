// Plans the passes of a run of operations whose targets are all local.

import { and, count, has, members, or, without, type Mask } from '../bits.js';
import type { Layout } from '../layout.js';
import { OperationKind, type Operation } from '../operation.js';
import { tileEffortFor, type Target } from '../target.js';
import { arrangeRounds, type Round } from './arrange.js';
import { take, type Split } from './demands.js';
import { outlineRounds } from './rounds.js';
import type { Section } from './slices.js';
import type { Scheduling } from './steps.js';
import { TileChooser, fillTile } from './tiles.js';

/** `next` is the section that follows these operations at once, if one does. */
export function* planPasses(
  { movable: local, operations }: Section,
  next: Section | undefined,
  layout: Layout,
  target: Target,
): Scheduling {
  const chooser = new TileChooser(operations, local, layout.asleep, target);
  let left = operations;
  let wanted: Mask | undefined;
  while (left.some((op) => op.kind !== OperationKind.Diagonal)) {
    // While every local wire sleeps, any of them may be put on the lowest bits.
    const low =
      without(layout.localWires, layout.asleep) === 0 ? 0 : layout.wiresBelow(target.lowBits);
    if (wanted === undefined || count(or(wanted, low)) > target.maxTileBits) {
      wanted = chooser.choose(left, low, count(low));
    }
    const tile = fillTile(or(wanted, low), local, layout.asleep, layout.positionOf, target);
    const split = takeForPass(left, without(tile, without(layout.asleep, wanted)), target);
    left = split.left;

    // A wire that is to be left alone is in the tile only until it is off the lowest bits.
    let staying = and(tile, local);
    if (left.length > 0) {
      wanted = chooser.choose(left, staying, target.lowBits);
    } else if (next !== undefined && count(and(tile, next.movable)) >= target.lowBits) {
      // Exchanging one of the lowest bits would waste most of each line of memory.
      staying = and(tile, next.movable);
      const following = new TileChooser(next.operations, next.movable, 0, target);
      wanted = following.choose(next.operations, staying, target.lowBits);
    } else {
      wanted = 0;
    }
    layout = yield* planPass(split.taken, tile, wanted, staying, layout, target);
  }
  if (left.length > 0) yield { kind: 'wait', operations: left };
  return layout;
}

function takeForPass(operations: readonly Operation[], wires: Mask, target: Target): Split {
  let moving = 0;
  return take(operations, wires, (op) => {
    if (op.kind === OperationKind.Diagonal) return moving < target.maxPassOperations;
    return ++moving <= target.maxPassOperations;
  });
}

function* planPass(
  operations: Operation[],
  tile: Mask,
  wantedNext: Mask,
  staying: Mask,
  layout: Layout,
  target: Target,
): Scheduling {
  let moved = 0;
  for (const op of operations) moved = or(moved, op.moves);
  layout = withSleepersLowered(tile, moved, layout);
  const { positionOf } = layout;
  const order = members(tile).sort((a, b) => positionOf[a] - positionOf[b]);
  const outer = without(layout.awakeLocalBits, layout.addressOf(tile));
  const absent = layout.addressOf(and(tile, layout.asleep));
  layout = layout.with({ asleep: without(layout.asleep, moved) });

  const request = {
    operations,
    tile,
    low: layout.wiresBelow(target.lowBits),
    lanes: layout.wiresBelow(target.laneBits),
    wantedNext,
    effort: Math.ceil(tileEffortFor(target, layout.awakeBits) / 3),
  };
  const wish = {
    candidates: members(staying),
    wanted: Math.max(0, target.lowBits - (target.maxTileBits - count(wantedNext))),
  };
  const rounds = arrangeRounds(outlineRounds(request, target), order, request, wish, target);

  const last = rounds[rounds.length - 1];
  const store =
    rounds.length === 1
      ? last.read.map((wire) => positionOf[wire])
      : storeMap(
          last,
          order.map((wire) => positionOf[wire]),
          wantedNext,
          staying,
          layout,
          target,
        );
  yield { kind: 'pass', shards: layout.awakeShards(), positionOf, outer, absent, store, rounds };
  return moveWires(layout, last.wires, store);
}

/** Sleeping wires trade places for nothing, so those of the tile take the lowest that they can. */
function withSleepersLowered(tile: Mask, waking: Mask, layout: Layout): Layout {
  const sleepers = and(layout.asleep, layout.localWires);
  const positions = members(layout.addressOf(sleepers));
  const inTile = and(sleepers, tile);
  const groups = [and(inTile, waking), without(inTile, waking), sleepers - inTile];
  return moveWires(layout, groups.flatMap(members), positions);
}

function moveWires(layout: Layout, wires: readonly number[], positions: readonly number[]): Layout {
  const positionOf = [...layout.positionOf];
  wires.forEach((wire, index) => (positionOf[wire] = positions[index]));
  return layout.with({ positionOf });
}

/** Neighbouring threads store to the lowest bits; then come the wires that the next pass wants. */
function storeMap(
  last: Round,
  positions: readonly number[],
  wantedNext: Mask,
  staying: Mask,
  layout: Layout,
  target: Target,
): number[] {
  const pinned = target.laneBits > 0 ? target.laneBits : target.lowBits;
  const rank = (wire: number): number => {
    if (has(wantedNext, wire)) return 0;
    return has(staying, wire) && !layout.isAsleep(wire) ? 1 : 2;
  };
  const others = last.wires.slice(pinned).sort((a, b) => rank(a) - rank(b));
  const sorted = last.wires.slice(0, pinned).concat(others);
  return last.wires.map((wire) => positions[sorted.indexOf(wire)]);
}
