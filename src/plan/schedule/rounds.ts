// Splits a pass's operations into rounds, and chooses the wires that each has in registers.

import { and, bit, count, maskOf, members, or, without, type Mask } from '../bits.js';
import { OperationKind, costOf, isControlledNot, type Operation } from '../operation.js';
import type { Target } from '../target.js';
import { chooseFew } from './choose.js';
import { BARRED, findDemands, limitsOf, take, type Split } from './demands.js';

export interface RoundOutline {
  /** CX gates, and phases among them, that the transpose into this round does for nothing. */
  readonly folded: readonly Operation[];
  /** The wires that `operations` move. Others fill the remaining registers. */
  readonly moved: Mask;
  /** On a CPU: each wire that leaves a vector's lanes, and the wire that takes its lane. */
  readonly trades: readonly (readonly [leaving: number, entering: number])[];
  readonly operations: readonly Operation[];
}

export interface PassRequest {
  readonly operations: readonly Operation[];
  readonly tile: Mask;
  /** The wires on the lowest address bits, and those of them that lie across a CPU vector. */
  readonly low: Mask;
  readonly lanes: Mask;
  /** Wires that the next pass wants, and that are therefore best left on the lowest bits. */
  readonly wantedNext: Mask;
  readonly effort: number;
}

/** In a round, a CX that could be folded is worth only what it lets run after it. */
const FOLDABLE_WORTH = 0.05;

export function outlineRounds(request: PassRequest, target: Target): RoundOutline[] {
  const { tile } = request;
  const rounds: RoundOutline[] = [];
  let { lanes, operations: left } = request;
  // A CPU's transposes move whole vectors, so they cannot do a CX that involves a lane.
  const foldable = (op: Operation): boolean =>
    isControlledNot(op) && and(op.moves + op.reads, lanes) === 0;
  const free = (op: Operation): boolean => op.kind === OperationKind.Diagonal || foldable(op);
  const worthOf = (op: Operation): number =>
    foldable(op) ? FOLDABLE_WORTH : costOf(op, target.costs);

  /** The best round with, or without, foldable CX gates in its registers. */
  const propose = (pool: Mask, withFoldable: boolean): Split => {
    const room = limitsOf(pool, target.registerBits);
    const admits = (op: Operation): boolean => withFoldable || !foldable(op);
    const demands = findDemands(left, room, (op) => (admits(op) ? worthOf(op) : BARRED));
    const split = take(left, chooseFew(demands, room, request.effort).wires, admits);
    return withFoldable ? deferTrailing(split, free, target) : split;
  };

  const efficiency = ({ taken }: Split): number => {
    let worth = 0;
    let cost = target.costs.round;
    for (const op of taken) {
      worth += worthOf(op);
      cost += costOf(op, target.costs);
    }
    return worth / cost;
  };

  do {
    let folded: Operation[] = [];
    if (rounds.length > 0) ({ taken: folded, left } = take(left, tile, free));
    // A GPU's first round comes straight from memory, with neighbouring threads on the low bits.
    const pool = rounds.length === 0 && target.laneBits === 0 ? without(tile, request.low) : tile;
    let split = propose(pool, true);
    if (request.effort > 1 && split.taken.some(foldable)) {
      const plain = propose(pool, false);
      if (efficiency(plain) > efficiency(split)) split = plain;
    }
    left = split.left;

    let moved = 0;
    for (const op of split.taken) moved = or(moved, op.moves);
    const leaving = members(and(moved, lanes));
    const entering = leastNeeded(without(tile, or(moved, lanes)), leaving.length, left, request);
    lanes += maskOf(entering) - maskOf(leaving);
    const trades = leaving.map((wire, index) => [wire, entering[index]] as const);
    rounds.push({ folded, moved, trades, operations: split.taken });
  } while (left.length > 0);
  return rounds;
}

/** Gives back what the next transpose can do, unless that would be all that it is there for. */
function deferTrailing(split: Split, free: (op: Operation) => boolean, target: Target): Split {
  const all = split.taken.reduce((wires, op) => or(wires, op.moves), 0);
  const { taken: trailing, left: kept } = take(split.taken.toReversed(), all, free);
  const saved = trailing.reduce((sum, op) => sum + costOf(op, target.costs), 0);
  if (saved === 0 || (split.left.length === 0 && saved <= target.costs.round)) return split;
  return { taken: kept.reverse(), left: trailing.reverse().concat(split.left) };
}

/** The `size` wires of `pool` whose next use is furthest off; of the unused, the next pass's. */
function leastNeeded(
  pool: Mask,
  size: number,
  operations: readonly Operation[],
  { wantedNext }: PassRequest,
): number[] {
  if (size === 0) return [];
  let unused = pool;
  for (const op of operations) {
    for (const wire of members(and(op.moves, unused))) {
      if (count(unused) > size) unused -= bit(wire);
    }
    if (count(unused) === size) break;
  }
  return members(and(unused, wantedNext))
    .concat(members(without(unused, wantedNext)))
    .slice(0, size);
}
