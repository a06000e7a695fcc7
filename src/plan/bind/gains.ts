// A step (native/kernels/register_ops.hpp) saves a quarter of a rotation's arithmetic by leaving the
// 1s of its wire short of a real factor, the wire's gain. Phases and controls commute with that, and
// the next matrix on the wire takes it in for nothing. No gain outlasts a plan.

import { MAX_BITS, and, has, or, without, type Mask } from '../bits.js';
import { OperationKind, type Operation } from '../operation.js';

/** These keep the amplitudes well within a float's range: the most for one gain, and for all. */
const MAX_GAIN = 2 ** 5;
const MAX_PRODUCT = 2 ** 40;

export class Gains {
  /** The product of the gains below 1, by whose inverse the stored amplitudes may have grown. */
  least = 1;
  private most = 1;
  private readonly byWire = new Float64Array(MAX_BITS).fill(1);
  /** For each operation, those of its targets whose next mover takes a gain in. */
  private readonly mayLeaveOn = new Map<Operation, Mask>();

  constructor(operations: readonly Operation[]) {
    let taking = 0;
    for (let at = operations.length - 1; at >= 0; at--) {
      const op = operations[at];
      if (op.moves === 0) continue;
      const takes =
        op.kind === OperationKind.Rotation || (op.kind === OperationKind.Matrix && op.reads === 0);
      if (takes) this.mayLeaveOn.set(op, and(taking, op.moves));
      taking = takes ? or(taking, op.moves) : without(taking, op.moves);
    }
  }

  take(wire: number): number {
    const gain = this.byWire[wire];
    this.byWire[wire] = 1;
    if (gain < 1) this.least /= gain;
    else this.most /= gain;
    return gain;
  }

  mayLeave(op: Operation, wire: number, gain: number): boolean {
    return (
      has(this.mayLeaveOn.get(op) ?? 0, wire) &&
      Math.max(gain, 1 / gain) <= MAX_GAIN &&
      (gain < 1 ? 1 / (this.least * gain) : this.most * gain) <= MAX_PRODUCT
    );
  }

  leave(wire: number, gain: number): void {
    this.byWire[wire] = gain;
    if (gain < 1) this.least *= gain;
    else this.most *= gain;
  }
}
