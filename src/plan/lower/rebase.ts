// Finds the CX gates in circuits that were compiled to CZ or ECR.
//
// A rotation that mixes its wire evenly is a Hadamard between two phases, and a Hadamard that passes
// through a CZ makes it a CX. So where a CZ lies between two rotations of a wire, and either is such,
// the two become one. Often that one is only a phase.

import { BASE_GATES } from '../../circuit/gates.js';
import { identity, type Matrix } from '../../circuit/matrix.js';
import { bit, count, lowest, withoutLowest, type Mask } from '../bits.js';
import { OperationKind, controlledNot, diagonal, rotation, type Operation } from '../operation.js';
import type { WaitingPhases } from '../phases.js';
import { PAULI_X, eulerAngles, onlyFlips, product } from '../small-matrix.js';
import { argument, cosine, sine, wrap, type Turns } from '../turns.js';

export const HADAMARD = BASE_GATES.h.matrix([]);

/** Rounding error in an angle, in turns, or in a probability. */
const NEGLIGIBLE = 2e-15;

/** A list of operations that remembers the last few on each wire. */
export class OperationList {
  /** A phase on two wires has a gap on each side, in case it becomes a rotation, a CX and a phase. */
  private readonly operations: (Operation | undefined)[] = [];
  // For each wire, the places of its last two operations, and of the last two that move it.
  private readonly last: Int32Array;
  private readonly beforeLast: Int32Array;
  private readonly mover: Int32Array;
  private readonly earlierMover: Int32Array;

  constructor(
    wires: number,
    private readonly phases: WaitingPhases,
  ) {
    const none = (): Int32Array => new Int32Array(wires).fill(-1);
    [this.last, this.beforeLast, this.mover, this.earlierMover] = [none(), none(), none(), none()];
  }

  push(op: Operation): void {
    const { operations } = this;
    const spaced = op.kind === OperationKind.Diagonal && count(op.reads) === 2;
    if (spaced) operations.push(undefined);
    for (let rest = op.moves + op.reads; rest !== 0; rest = withoutLowest(rest)) {
      this.beforeLast[lowest(rest)] = this.last[lowest(rest)];
      this.last[lowest(rest)] = operations.length;
    }
    for (const wire of op.targets) {
      this.earlierMover[wire] = this.mover[wire];
      this.mover[wire] = operations.length;
    }
    operations.push(op);
    if (spaced) operations.push(undefined);
  }

  finish(): Operation[] {
    return this.operations.filter((op) => op !== undefined);
  }

  /**
   * What is left to do of the rotation `next`, once the CZ before it has become a CX. That is
   * `next` itself if it has not. `comingPartner` is the other wire of a CZ that is about to follow.
   */
  join(wire: number, next: Matrix, comingPartner: number): Matrix {
    const parts = splitControlledZ(this.at(this.last[wire]), wire);
    if (parts === undefined) return next;
    const earlier = this.rotationBefore(wire);
    if (lowest(parts.other) === comingPartner && this.mover[comingPartner] < this.last[wire]) {
      // Any rotation is one about X between two phases, and about Z once the Hadamards are in.
      return this.convert(wire, parts, next, 0.25 - eulerAngles(next).before - parts.ownTurns);
    }
    if (earlier !== undefined && mixesEvenly(earlier))
      return this.convert(wire, parts, next, phaseAfter(earlier));
    if (earlier === undefined || !mixesEvenly(next)) return next;
    return this.convert(wire, parts, next, -phaseBefore(next) - parts.ownTurns);
  }

  /**
   * Makes the CZ just pushed a CX if that repeats the last CX on `wire`, for the two may then cancel.
   * Returns what is left to do on the wire after it.
   */
  pairUp(wire: number): Matrix | undefined {
    const twin = this.at(this.earlierMover[wire]);
    const op = this.at(this.last[wire]);
    if (twin?.kind !== OperationKind.Not || twin.reads + bit(wire) !== op?.reads) return undefined;
    const parts = splitControlledZ(op, wire);
    const earlier = this.rotationBefore(wire);
    if (parts === undefined || earlier === undefined || !mixesEvenly(earlier)) return undefined;
    return this.convert(wire, parts, identity(2), phaseAfter(earlier));
  }

  private at(place: number): Operation | undefined {
    return place < 0 ? undefined : this.operations[place];
  }

  private rotationBefore(wire: number): Matrix | undefined {
    const op = this.at(this.beforeLast[wire]);
    return op?.kind === OperationKind.Rotation ? op.matrix : undefined;
  }

  /**
   * Puts a Hadamard on each side of the wire's last CZ. A phase commutes with the CZ, so one moves
   * across first: that which leaves the Hadamard of the earlier gate, or of the next, bare to cancel.
   */
  private convert(wire: number, parts: ControlledZ, next: Matrix, moved: number): Matrix {
    const { operations } = this;
    const place = this.last[wire];
    const rotated = this.rotationBefore(wire);
    const earlier = rotated ?? identity(2);
    const earlierPlace = rotated === undefined ? place - 1 : this.beforeLast[wire];
    const following = product(next, phaseGate(parts.ownTurns));
    let before = product(HADAMARD, product(phaseGate(wrap(-moved)), earlier));
    let after = product(following, product(phaseGate(wrap(moved)), HADAMARD));
    if (onlyFlips(before, 1)) [before, after] = [product(PAULI_X, before), product(after, PAULI_X)];
    if (onlyFlips(before, 0)) {
      const global = argument(before[0], before[1]);
      this.phases.addGlobal(global);
      operations[earlierPlace] = phaseOn(bit(wire), argument(before[6], before[7]) - global);
    } else {
      operations[earlierPlace] = rotation(wire, before);
    }
    operations[place] = controlledNot(lowest(parts.other), wire);
    operations[place + 1] = phaseOn(parts.other, parts.otherTurns);
    this.mover[wire] = place;
    return after;
  }
}

/** A CZ between a wire and `other`, with a phase on each. */
interface ControlledZ {
  readonly other: Mask;
  readonly ownTurns: Turns;
  readonly otherTurns: number;
}

function mixesEvenly(matrix: Matrix): boolean {
  return Math.abs(matrix[0] ** 2 + matrix[1] ** 2 - matrix[4] ** 2 - matrix[5] ** 2) < NEGLIGIBLE;
}

/** For P(after) H P(before), up to a global phase. */
function phaseAfter(matrix: Matrix): Turns {
  return wrap(argument(matrix[4], matrix[5]) - argument(matrix[0], matrix[1]));
}

function phaseBefore(matrix: Matrix): Turns {
  return wrap(argument(matrix[2], matrix[3]) - argument(matrix[0], matrix[1]));
}

function phaseGate(turns: Turns): Matrix {
  const matrix = new Float64Array(8);
  matrix[0] = 1;
  matrix[6] = cosine(turns);
  matrix[7] = sine(turns);
  return matrix;
}

function phaseOn(wire: Mask, turns: number): Operation | undefined {
  return wrap(turns) === 0 ? undefined : diagonal([{ wires: wire, turns: wrap(turns) }]);
}

function splitControlledZ(op: Operation | undefined, wire: number): ControlledZ | undefined {
  if (op?.kind !== OperationKind.Diagonal || count(op.reads) !== 2) return undefined;
  const turnsOn = (wires: Mask): Turns => op.terms.find((term) => term.wires === wires)?.turns ?? 0;
  const both = turnsOn(op.reads);
  if (Math.abs((both % 0.5) - 0.25) > NEGLIGIBLE) return undefined;
  // On bits, a XOR b is a + b - 2 a b.
  const other = op.reads - bit(wire);
  return { other, ownTurns: wrap(turnsOn(bit(wire)) + both), otherTurns: turnsOn(other) + both };
}
