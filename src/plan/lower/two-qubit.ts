// Finds structure in 4x4 unitaries. The low bit of a row's number is the first qubit's.

import { adjoint, type Matrix } from '../../circuit/matrix.js';
import { PAULI_X, mixRows, onlyFlips, product } from '../small-matrix.js';

/** Rounding error, as the products of a run of gates leave it. */
const NEGLIGIBLE = 1e-14;

export type Locals = readonly [first: Matrix, second: Matrix];

/** Replaces `matrix` by itself followed by a one-qubit gate, on the first qubit or the second. */
export function applyLocal(matrix: Matrix, qubit: number, gate: Matrix): void {
  mixRows(matrix, 4, 0, 1 << qubit, gate);
  mixRows(matrix, 4, 2 >> qubit, 3, gate);
}

/** Whether it mixes only rows that have the same parity. */
export function keepsParity(matrix: Matrix): boolean {
  for (let at = 0; at < 32; at++) {
    const changed = (at >> 3) ^ ((at >> 1) & 3);
    if ((changed === 1 || changed === 2) && Math.abs(matrix[at]) > NEGLIGIBLE) return false;
  }
  return true;
}

// Reused from matrix to matrix.
const rest = new Float64Array(32);
const image = new Float64Array(32);

/** The one-qubit gates whose product it is, if it is one. */
export function splitIntoLocals(matrix: Matrix): Locals | undefined {
  const weight = (row: number) => matrix[8 * row] ** 2 + matrix[8 * row + 1] ** 2;
  const top = weight(0) + weight(1) > 0.5 ? 0 : 2;
  const length = Math.sqrt(weight(top) + weight(top + 1));
  const [first, second] = [new Float64Array(8), new Float64Array(8)];
  for (let at = 0; at < 8; at++) first[at] = matrix[8 * (top + (at >> 2)) + (at & 3)] / length;
  rest.set(matrix);
  applyLocal(rest, 0, adjoint(first));
  for (let at = 0; at < 8; at++) second[at] = rest[16 * (at >> 2) + 2 * (at & 2) + (at & 1)];

  rest.fill(0);
  for (let at = 0; at < 32; at += 10) rest[at] = 1;
  applyLocal(rest, 0, first);
  applyLocal(rest, 1, second);
  for (let at = 0; at < 32; at++)
    if (!(Math.abs(rest[at] - matrix[at]) < NEGLIGIBLE)) return undefined;
  return [first, second];
}

/** Works out one entry of the `image` of ZZ under the gate, and gives its real part. */
function imageOfParity(matrix: Matrix, row: number, column: number): number {
  let re = 0;
  let im = 0;
  for (let a = 8 * row, b = 8 * column, left = 4; left > 0; a += 2, b += 2, left--) {
    const sign = left & 2 ? -1 : 1;
    re += sign * (matrix[a] * matrix[b] + matrix[a + 1] * matrix[b + 1]);
    im += sign * (matrix[a + 1] * matrix[b] - matrix[a] * matrix[b + 1]);
  }
  image[8 * row + 2 * column + 1] = im;
  return (image[8 * row + 2 * column] = re);
}

/**
 * Turns `matrix` into a gate that keeps the parity of its qubits, which takes half the arithmetic, and
 * gives the gate that must follow on each of those that need one. That takes a gate that maps ZZ to a
 * product of two axes. Any other is left as it is.
 */
export function splitOffAxes(matrix: Matrix): (Matrix | undefined)[] | undefined {
  if (keepsParity(matrix)) return [undefined, undefined];
  // The diagonal of a product of two axes is d, -d, -d, d. Most gates fail there.
  if (Math.abs(imageOfParity(matrix, 0, 0) + imageOfParity(matrix, 1, 1)) > NEGLIGIBLE)
    return undefined;
  for (let at = 0; at < 16; at++) imageOfParity(matrix, at >> 2, at & 3);
  const axes = splitIntoLocals(image);
  if (!axes || axes.some((axis) => Math.hypot(axis[0] + axis[6], axis[1] + axis[7]) > NEGLIGIBLE))
    return undefined;
  // Each is an axis times a phase, and the two phases are each other's inverse.
  const [a] = axes;
  const [z, across] = [Math.hypot(a[0], a[1]), Math.hypot(a[2], a[3])];
  // The two entries off the diagonal are conjugates, times the phase.
  const angle =
    z > across ? Math.atan2(a[1], a[0]) : (Math.atan2(a[3], a[2]) + Math.atan2(a[5], a[4])) / 2;
  const [re, im] = [Math.cos(angle), Math.sin(angle)];

  return [reflectionTo(axes[0], re, -im), reflectionTo(axes[1], re, im)].map((gate, qubit) => {
    if (onlyFlips(gate, 0)) return undefined;
    applyLocal(matrix, qubit, adjoint(gate));
    return gate;
  });
}

/** A gate that takes Z to the axis that `turned` is, once multiplied by re + i im. */
function reflectionTo(turned: Matrix, re: number, im: number): Matrix {
  const z = turned[0] * re - turned[1] * im;
  const sign = z < 0 ? -1 : 1;
  const x = sign * (turned[4] * re - turned[5] * im);
  const y = sign * (turned[4] * im + turned[5] * re);
  const up = 1 + sign * z;
  const length = Math.sqrt(up * up + x * x + y * y);
  const gate = Float64Array.of(up, 0, x, -y, x, y, -up, 0);
  for (let at = 0; at < 8; at++) gate[at] /= length;
  return sign < 0 ? product(gate, PAULI_X) : gate;
}
