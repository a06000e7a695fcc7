import type { Matrix } from '../circuit/matrix.js';
import { bit, count, maskOf, or, type Mask } from './bits.js';
import type { PhaseTerm } from './phases.js';
import type { Costs } from './target.js';

export enum OperationKind {
  /** Phase terms. They only join the waiting ones. */
  Diagonal,
  /** A unitary on one wire, without controls. */
  Rotation,
  /** NOT with at least one control. A single control is never an open one. */
  Not,
  /** Any 2x2 or 4x4 matrix, with any controls. */
  Matrix,
  /** A matrix on three or more wires, with any controls. */
  Wide,
  /** Multiplies by a 1x1 matrix where the controls hold. With 0, it projects. */
  Scale,
  /** Applies the waiting phases on the wires `ones`. */
  Flush,
  /** Applies every waiting phase, and the layout's scale. */
  Settle,
  /** A real 16x16 matrix on four wires of a real state. A plan that has one has nothing else. */
  Superoperator,
}

/**
 * A gate as the planner sees it: on wires, and sorted by what it costs. Scheduling looks only at
 * `kind`, `moves` and `reads`; the numbers are read when a pass is bound.
 */
export interface Operation {
  readonly kind: OperationKind;
  /** The first is the least significant bit of the matrix's row and column numbers. */
  readonly targets: readonly number[];
  /** The targets, which need a place in a tile. */
  readonly moves: Mask;
  /** Controls and the wires of phases, which may be anywhere. Operations that only read commute. */
  readonly reads: Mask;
  /** The controls that must be 1. */
  readonly ones: Mask;
  readonly matrix: Matrix;
  readonly terms: readonly PhaseTerm[];
}

const NONE: readonly never[] = [];
const NO_MATRIX: Matrix = new Float64Array(0);

function operation(
  kind: OperationKind,
  targets: readonly number[],
  reads: Mask,
  ones: Mask,
  matrix: Matrix,
  terms: readonly PhaseTerm[],
): Operation {
  return { kind, targets, moves: maskOf(targets), reads, ones, matrix, terms };
}

export function diagonal(terms: readonly PhaseTerm[]): Operation {
  let reads = 0;
  for (const term of terms) reads = or(reads, term.wires);
  return operation(OperationKind.Diagonal, NONE, reads, 0, NO_MATRIX, terms);
}

export function rotation(wire: number, matrix: Matrix): Operation {
  return operation(OperationKind.Rotation, [wire], 0, 0, matrix, NONE);
}

export function not(target: number, controls: Mask, ones: Mask): Operation {
  return operation(OperationKind.Not, [target], controls, ones, NO_MATRIX, NONE);
}

export function controlledNot(control: number, target: number): Operation {
  return not(target, bit(control), bit(control));
}

/** Its kind follows from the number of targets. */
export function dense(
  targets: readonly number[],
  matrix: Matrix,
  controls: Mask = 0,
  ones: Mask = 0,
): Operation {
  const kind =
    targets.length === 0
      ? OperationKind.Scale
      : targets.length <= 2
        ? OperationKind.Matrix
        : OperationKind.Wide;
  return operation(kind, targets, controls, ones, matrix, NONE);
}

export function superoperator(targets: readonly number[], matrix: Float64Array): Operation {
  return operation(OperationKind.Superoperator, targets, 0, 0, matrix, NONE);
}

/** It reads `all` wires, so as to come last: a CX from one of `wires` would put phases back on it. */
export function flush(wires: Mask, all: Mask): Operation {
  return operation(OperationKind.Flush, NONE, all, wires, NO_MATRIX, NONE);
}

export function settle(wires: Mask): Operation {
  return operation(OperationKind.Settle, NONE, wires, 0, NO_MATRIX, NONE);
}

/** A CX is linear in the address bits, so a transpose can do it for nothing. */
export function isControlledNot(op: Operation): boolean {
  return op.kind === OperationKind.Not && count(op.reads) === 1;
}

/** What an operation costs in registers. */
export function costOf(op: Operation, costs: Costs): number {
  if (op.kind === OperationKind.Diagonal) return 0;
  if (op.kind === OperationKind.Superoperator) return costs.pairMatrix;
  if (op.kind === OperationKind.Matrix)
    return op.targets.length === 1 ? costs.matrix : costs.pairMatrix;
  return isControlledNot(op) ? costs.controlledNot : 1;
}
