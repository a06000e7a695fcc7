// A step (native/kernels/register_ops.hpp) saves a quarter of a rotation's arithmetic by leaving the
// 1s of its wire short of a real factor, a gain. It waits as a phase does: controls commute with it,
// a CX moves it to a parity, and the next matrix on a wire takes it in. No gain outlasts a plan.

import { and, bit, has, or, without, xor, type Mask } from '../bits.js';
import { OperationKind, isControlledNot, type Operation } from '../operation.js';

/** These keep the amplitudes well within a float's range: the most for one gain, and for all. */
const MAX_GAIN = 2 ** 5;
const MAX_PRODUCT = 2 ** 40;

/** A factor on the basis states in which an odd number of `wires` are 1. */
export interface GainTerm {
  readonly wires: Mask;
  readonly gain: number;
}

export class Gains {
  /** The product of the gains below 1, by whose inverse the stored amplitudes may have grown. */
  least = 1;
  private most = 1;
  private readonly terms: GainTerm[] = [];
  /** For each operation, those of its targets on which a gain is sure to be taken in. */
  private readonly mayLeaveOn = new Map<Operation, Mask>();

  constructor(operations: readonly Operation[]) {
    // Wires whose next mover takes in a gain on the wire alone, and one on any parity.
    let taking = 0;
    let takingAny = 0;
    for (let at = operations.length - 1; at >= 0; at--) {
      const op = operations[at];
      if (op.moves === 0) continue;
      const rotates = op.kind === OperationKind.Rotation;
      const multiplies = rotates || (op.kind === OperationKind.Matrix && op.reads === 0);
      const passesOn = isControlledNot(op) && without(op.moves + op.reads, takingAny) === 0;
      if (multiplies) this.mayLeaveOn.set(op, and(taking, op.moves));
      taking = multiplies || passesOn ? or(taking, op.moves) : without(taking, op.moves);
      takingAny = rotates || passesOn ? or(takingAny, op.moves) : without(takingAny, op.moves);
    }
  }

  /** Removes and returns the terms on any of `wires`. */
  take(wires: Mask): GainTerm[] {
    const taken: GainTerm[] = [];
    for (let at = this.terms.length - 1; at >= 0; at--) {
      if (and(this.terms[at].wires, wires) !== 0) taken.push(this.remove(at));
    }
    return taken;
  }

  mayLeave(op: Operation, wire: number, gain: number): boolean {
    return (
      gain === 1 ||
      (has(this.mayLeaveOn.get(op) ?? 0, wire) &&
        Math.max(gain, 1 / gain) <= MAX_GAIN &&
        (gain < 1 ? 1 / (this.least * gain) : this.most * gain) <= MAX_PRODUCT)
    );
  }

  leave(wires: Mask, gain: number): void {
    if (gain === 1) return;
    const at = this.terms.findIndex((term) => term.wires === wires);
    if (at >= 0) gain *= this.remove(at).gain;
    this.terms.push({ wires, gain });
    if (gain < 1) this.least *= gain;
    else this.most *= gain;
  }

  /** Lets a CX run before the gains instead of after them. */
  passControlledNot(control: Mask, target: number): void {
    for (const { wires, gain } of this.take(bit(target))) this.leave(xor(wires, control), gain);
  }

  private remove(at: number): GainTerm {
    const term = this.terms[at];
    this.terms[at] = this.terms[this.terms.length - 1];
    this.terms.pop();
    if (term.gain < 1) this.least /= term.gain;
    else this.most /= term.gain;
    return term;
  }
}
