// A two-qubit gate has fifteen parameters, and six of them are one-qubit gates that come last. Where
// the next gate on each wire is a matrix anyway, those can join it for nothing.
//
// They are chosen to leave a gate that takes |00> to a sum of |00> and |11>, its Schmidt form. That
// gate needs four steps (bind/pair-steps.ts) where the whole one needs six.

import { identity, type Matrix } from '../../circuit/matrix.js';
import { lowest, withoutLowest } from '../bits.js';
import { OperationKind, dense, rotation, type Operation } from '../operation.js';
import { applyLocal, keepsParity, type Locals } from './two-qubit.js';

/** A gate that leaves |00> nearer than this to a product has no Schmidt form that steps can do. */
const MIN_COEFFICIENT = 2 ** -7;

export function deferLocals(operations: readonly Operation[], wires: number): Operation[] {
  const mayDefer = findDeferring(operations, wires);
  // For each wire, the gate that its last matrix has gained, and that the next must undo first.
  const gained = new Array<Matrix | undefined>(wires).fill(undefined);
  return operations.map((op, index) => {
    const { targets } = op;
    if (!mayDefer[index] && !targets.some((wire) => gained[wire])) return op;
    const matrix = op.matrix.slice();
    targets.forEach((wire, qubit) => {
      if (gained[wire]) undoFirst(matrix, 1 << targets.length, 1 << qubit, gained[wire]);
      gained[wire] = undefined;
    });
    if (op.kind === OperationKind.Rotation) return rotation(targets[0], matrix);
    const locals = mayDefer[index] ? toSchmidtForm(matrix) : undefined;
    if (locals) [gained[targets[0]], gained[targets[1]]] = locals;
    return dense(targets, matrix);
  });
}

/** A gate that keeps the parity of its wires is cheaper as it is. */
function takesLocals(op: Operation): boolean {
  if (op.kind !== OperationKind.Matrix) return op.kind === OperationKind.Rotation;
  return op.targets.length === 2 && op.reads === 0 && !keepsParity(op.matrix);
}

/** For each operation, whether the next to touch each of its targets takes locals. */
function findDeferring(operations: readonly Operation[], wires: number): Uint8Array {
  const mayDefer = new Uint8Array(operations.length);
  const takes = new Array<boolean>(wires).fill(false);
  for (let index = operations.length - 1; index >= 0; index--) {
    const op = operations[index];
    const own = takesLocals(op);
    if (own && op.targets.length === 2 && op.targets.every((wire) => takes[wire]))
      mayDefer[index] = 1;
    for (let rest = op.moves + op.reads; rest !== 0; rest = withoutLowest(rest))
      takes[lowest(rest)] = own;
  }
  return mayDefer;
}

/** Multiplies `matrix` on the right by the inverse of a unitary on the bit `qubit` of its columns. */
function undoFirst(matrix: Matrix, size: number, qubit: number, gate: Matrix): void {
  for (let entry = 0; entry < size * size; entry++) {
    if (entry & qubit) continue;
    const u = 2 * entry;
    const v = u + 2 * qubit;
    const uRe = matrix[u];
    const uIm = matrix[u + 1];
    const vRe = matrix[v];
    const vIm = matrix[v + 1];
    matrix[u] = uRe * gate[0] + uIm * gate[1] + vRe * gate[2] + vIm * gate[3];
    matrix[u + 1] = uIm * gate[0] - uRe * gate[1] + vIm * gate[2] - vRe * gate[3];
    matrix[v] = uRe * gate[4] + uIm * gate[5] + vRe * gate[6] + vIm * gate[7];
    matrix[v + 1] = uIm * gate[4] - uRe * gate[5] + vIm * gate[6] - vRe * gate[7];
  }
}

/**
 * Follows `matrix` by the gates that put it in Schmidt form, and gives them. The larger coefficient
 * is that of |11>, which keeps the gains that its steps leave near 1.
 */
function toSchmidtForm(matrix: Matrix): Locals | undefined {
  // As a 2x2 matrix, the first column has the rows (a, c) and (b, d).
  const [aRe, aIm, bRe, bIm] = [matrix[0], matrix[1], matrix[8], matrix[9]];
  const [cRe, cIm, dRe, dIm] = [matrix[16], matrix[17], matrix[24], matrix[25]];
  const determinantRe = aRe * dRe - aIm * dIm - bRe * cRe + bIm * cIm;
  const determinantIm = aRe * dIm + aIm * dRe - bRe * cIm - bIm * cRe;
  if (determinantRe ** 2 + determinantIm ** 2 < MIN_COEFFICIENT ** 2) return undefined;

  // The first qubit's reduced state has the Bloch vector (x, y, z), which may be 0.
  const x = 2 * (aRe * bRe + aIm * bIm + cRe * dRe + cIm * dIm);
  const y = 2 * (aRe * bIm - aIm * bRe + cRe * dIm - cIm * dRe);
  const z = aRe ** 2 + aIm ** 2 + cRe ** 2 + cIm ** 2 - bRe ** 2 - bIm ** 2 - dRe ** 2 - dIm ** 2;
  const length = Math.sqrt(x * x + y * y + z * z);
  let first = identity(2);
  if (length > Number.EPSILON)
    first = z < 0 ? turnToOne(x, -y, length - z, 0) : turnToOne(length + z, 0, x, y);
  applyLocal(matrix, 0, first);
  const second = turnToOne(matrix[8], matrix[9], matrix[24], matrix[25]);
  applyLocal(matrix, 1, second);
  return [first, second];
}

/** A unitary that takes the direction of (u, v) to |1>. */
function turnToOne(uRe: number, uIm: number, vRe: number, vIm: number): Matrix {
  const length = Math.sqrt(uRe * uRe + uIm * uIm + vRe * vRe + vIm * vIm);
  const gate = Float64Array.of(vRe, vIm, -uRe, -uIm, uRe, -uIm, vRe, -vIm);
  for (let at = 0; at < 8; at++) gate[at] /= length;
  return gate;
}
