// What the waiting operations ask for, given what commutes. Stages, tiles and rounds all start here.

import { MAX_BITS, and, count, lowest, or, without, withoutLowest, type Mask } from '../bits.js';
import type { Operation } from '../operation.js';

/** `worths[i]` is the worth of the operations that can run once all of `needs[i]` have a place. */
export interface Demands {
  readonly needs: Mask[];
  readonly worths: number[];
}

/** Which sets of wires may be chosen. */
export interface WireLimits {
  readonly pool: Mask;
  readonly size: number;
  /** At most `fresh` of the wires may lie outside `kept`. */
  readonly kept: Mask;
  readonly fresh: number;
}

export function limitsOf(pool: Mask, size: number): WireLimits {
  return { pool, size, kept: 0, fresh: size };
}

export function fits(wires: Mask, limits: WireLimits): boolean {
  return (
    without(wires, limits.pool) === 0 &&
    count(wires) <= limits.size &&
    count(without(wires, limits.kept)) <= limits.fresh
  );
}

/** An operation's worth, or `BARRED` if it cannot run whatever is chosen. */
export type Worth = (op: Operation) => number;
export const BARRED = -1;

/** Looking no further ahead than this keeps planning linear in the number of gates. */
export const LOOKAHEAD = 4096;

const RECENT_NEEDS = 48;

// By wire: what its last mover needs, and what that and its readers since then need. Reused.
const toRead = new Array<Mask>(MAX_BITS).fill(0);
const toMove = new Array<Mask>(MAX_BITS).fill(0);

/**
 * An operation needs its own targets, and all that the earlier ones with which it does not commute
 * need. Those whose needs do not fit the room are left out.
 */
export function findDemands(
  operations: readonly Operation[],
  limits: WireLimits,
  worthOf: Worth,
): Demands {
  toRead.fill(0);
  toMove.fill(0);
  let unreadable = 0;
  let unmovable = 0;
  const needs: Mask[] = [];
  const worths: number[] = [];

  const end = Math.min(operations.length, LOOKAHEAD);
  for (let index = 0; index < end; index++) {
    const op = operations[index];
    const { moves, reads } = op;
    let need = moves;
    let worth = BARRED;
    if (and(moves, unmovable) === 0 && and(reads, unreadable) === 0) {
      for (let rest = moves; rest !== 0; rest = withoutLowest(rest)) {
        need = or(need, toMove[lowest(rest)]);
      }
      for (let rest = reads; rest !== 0; rest = withoutLowest(rest)) {
        need = or(need, toRead[lowest(rest)]);
      }
      if (fits(need, limits)) worth = worthOf(op);
    }
    if (worth === BARRED) {
      unreadable = or(unreadable, moves);
      unmovable = or(unmovable, moves + reads);
      if (without(limits.pool, unmovable) === 0) break;
      continue;
    }
    for (let rest = moves; rest !== 0; rest = withoutLowest(rest)) {
      toRead[lowest(rest)] = toMove[lowest(rest)] = need;
    }
    for (let rest = reads; rest !== 0; rest = withoutLowest(rest)) {
      toMove[lowest(rest)] = or(toMove[lowest(rest)], need);
    }
    if (worth === 0 || need === 0) continue;
    // Equal needs nearly always come close together, and it does no harm to list one twice.
    let place = needs.length - 1;
    const earliest = Math.max(0, needs.length - RECENT_NEEDS);
    while (place >= earliest && needs[place] !== need) place--;
    if (place < earliest) {
      needs.push(need);
      worths.push(worth);
    } else {
      worths[place] += worth;
    }
  }
  return { needs, worths };
}

/** The worth of all that can run with `wires`. */
export function worthWith(demands: Demands, wires: Mask): number {
  let sum = 0;
  for (let index = 0; index < demands.needs.length; index++) {
    if (without(demands.needs[index], wires) === 0) sum += demands.worths[index];
  }
  return sum;
}

export interface Split {
  readonly taken: Operation[];
  readonly left: Operation[];
}

/**
 * Takes, in order, each operation that commutes with all that was left, whose targets are among
 * `wires`, and that `admits` lets in.
 */
export function take(
  operations: readonly Operation[],
  wires: Mask,
  admits: (op: Operation) => boolean = () => true,
): Split {
  const taken: Operation[] = [];
  const left: Operation[] = [];
  let unreadable = 0;
  let movable = wires;
  for (const op of operations) {
    if (without(op.moves, movable) === 0 && and(op.reads, unreadable) === 0 && admits(op)) {
      taken.push(op);
    } else {
      left.push(op);
      unreadable = or(unreadable, op.moves);
      movable = without(movable, op.moves + op.reads);
    }
  }
  return { taken, left };
}
