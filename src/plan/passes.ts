// Plans the passes of a run of operations whose targets are all local.

import { arrangeRounds, type Round } from './arrange.js';
import { and, count, has, members, or, without, type Mask } from './bits.js';
import { take } from './demands.js';
import type { Layout } from './layout.js';
import { Kind, type Operation } from './operation.js';
import { outlineRounds } from './rounds.js';
import type { Stage } from './stages.js';
import type { PassStep, Step } from './steps.js';
import { effortFor, type Target } from './target.js';
import { TileChooser, fillTile } from './tiles.js';

/** Keeps a pass's program in the cache, and the search for its rounds short. */
const MAX_MOVING_OPERATIONS = 192;

/** `next` is the stage that follows these operations at once, if one does. */
export function* planPasses(
  operations: Operation[],
  next: Stage | undefined,
  layout: Layout,
  target: Target,
): Generator<Step> {
  const local = layout.localWires;
  const chooser = new TileChooser(operations, local, layout.asleep, target);
  let left = operations;
  let wanted: Mask | undefined;
  while (left.some((op) => op.kind !== Kind.Diagonal)) {
    // While every local wire sleeps, any of them may be put on the lowest bits.
    const low = without(local, layout.asleep) === 0 ? 0 : layout.wiresBelow(target.lowBits);
    if (wanted === undefined || count(or(wanted, low)) > target.maxTileBits) {
      wanted = chooser.choose(left, low, count(low));
    }
    const tile = fillTile(or(wanted, low), local, layout.asleep, layout.positionOf, target);
    const split = takeForPass(left, without(tile, without(layout.asleep, wanted)));
    left = split.left;

    let staying = tile;
    if (left.length > 0) {
      wanted = chooser.choose(left, tile, target.lowBits);
    } else if (next !== undefined && count(and(tile, next.local)) >= target.lowBits) {
      // Exchanging one of the lowest bits would waste most of each line of memory.
      staying = and(tile, next.local);
      const following = new TileChooser(next.operations, next.local, 0, target);
      wanted = following.choose(next.operations, staying, target.lowBits);
    } else {
      wanted = 0;
    }
    yield planPass(split.taken, tile, wanted, staying, layout, target);
  }
  if (left.length > 0) yield { kind: 'wait', operations: left };
}

function takeForPass(operations: readonly Operation[], wires: Mask): ReturnType<typeof take> {
  let moving = 0;
  return take(operations, wires, (op) => {
    if (op.kind === Kind.Diagonal) return moving < MAX_MOVING_OPERATIONS;
    return ++moving <= MAX_MOVING_OPERATIONS;
  });
}

function planPass(
  operations: Operation[],
  tile: Mask,
  wantedNext: Mask,
  staying: Mask,
  layout: Layout,
  target: Target,
): PassStep {
  let moved = 0;
  for (const op of operations) moved = or(moved, op.moves);
  lowerSleepers(tile, moved, layout);
  const positionOf = [...layout.positionOf];
  const order = members(tile).sort((a, b) => positionOf[a] - positionOf[b]);
  const outer = without(layout.awakeLocalBits, layout.addressOf(tile));
  const absent = layout.addressOf(and(tile, layout.asleep));
  layout.asleep = without(layout.asleep, moved);

  const request = {
    operations,
    tile,
    low: layout.wiresBelow(target.lowBits),
    lanes: layout.wiresBelow(target.laneBits),
    wantedNext,
    effort: Math.ceil(effortFor(target, layout.awakeBits) / 3),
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
  last.wires.forEach((wire, coordinate) => (layout.positionOf[wire] = store[coordinate]));
  return { kind: 'pass', shards: layout.awakeShards(), positionOf, outer, absent, store, rounds };
}

/** Sleeping wires trade places for nothing, so those of the tile take the lowest that they can. */
function lowerSleepers(tile: Mask, waking: Mask, layout: Layout): void {
  const sleepers = and(layout.asleep, layout.localWires);
  const positions = members(layout.addressOf(sleepers));
  const inTile = and(sleepers, tile);
  [and(inTile, waking), without(inTile, waking), sleepers - inTile]
    .flatMap(members)
    .forEach((wire, index) => (layout.positionOf[wire] = positions[index]));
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
