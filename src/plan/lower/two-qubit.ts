// Finds structure in 4x4 unitaries. The low bit of a row's number is the first qubit's.

import { adjoint, identity, type Matrix } from '../../circuit/matrix.js';
import { PAULI_X, mixRows, onlyFlips, product } from '../small-matrix.js';

/** Rounding error, as the products of a run of gates leave it. */
const NEGLIGIBLE = 1e-14;

export type Locals = readonly [first: Matrix, second: Matrix];

/** Replaces `matrix` by itself followed by a one-qubit gate, on the first qubit or the second. */
export function applyLocal(matrix: Matrix, qubit: number, gate: Matrix): void {
  mixRows(matrix, 4, 0, 1 << qubit, gate);
  mixRows(matrix, 4, 2 >> qubit, 3, gate);
}

/** The one-qubit gates whose product it is, if it is one. */
export function splitIntoLocals(matrix: Matrix): Locals | undefined {
  // Its first column must be a product too, with no determinant. Most gates fail there.
  const m = matrix;
  if (Math.abs(m[0] * m[24] - m[1] * m[25] - m[8] * m[16] + m[9] * m[17]) > NEGLIGIBLE)
    return undefined;

  const weight = (row: number) => matrix[8 * row] ** 2 + matrix[8 * row + 1] ** 2;
  const pivot = [1, 2, 3].reduce((best, row) => (weight(row) > weight(best) ? row : best), 0);
  const top = pivot & 2;
  const length = Math.sqrt(weight(top) + weight(top + 1));
  const first = new Float64Array(8).map(
    (_, at) => matrix[8 * (top + (at >> 2)) + (at & 3)] / length,
  );
  const rest = matrix.slice();
  applyLocal(rest, 0, adjoint(first));
  const second = new Float64Array(8).map((_, at) => rest[16 * (at >> 2) + 2 * (at & 2) + (at & 1)]);

  const whole = identity(4);
  applyLocal(whole, 0, first);
  applyLocal(whole, 1, second);
  const agrees = whole.every((part, at) => Math.abs(part - matrix[at]) < NEGLIGIBLE);
  return agrees ? [first, second] : undefined;
}

/**
 * The same gate as one that keeps the parity of its qubits, which takes half the arithmetic, and
 * then a gate on each of those that need one. Such a gate takes ZZ to a product of two axes.
 */
export function splitOffAxes(
  matrix: Matrix,
): { core: Matrix; after: (Matrix | undefined)[] } | undefined {
  const signed = matrix.map((part, at) => ((at + 2) & 4 ? -part : part));
  // The diagonal of a product of two axes is d, -d, -d, d. Most gates fail there.
  let sum = 0;
  for (let at = 0; at < 16; at++) sum += signed[at] * matrix[at];
  if (Math.abs(sum) > NEGLIGIBLE) return undefined;

  const axes = splitIntoLocals(product(signed, adjoint(matrix)));
  if (!axes || axes.some((axis) => Math.hypot(axis[0] + axis[6], axis[1] + axis[7]) > NEGLIGIBLE))
    return undefined;
  // Each is an axis times a phase, and the two phases are each other's inverse.
  const [a] = axes;
  const [x, y, z] = [
    [a[4] + a[2], a[5] + a[3]],
    [a[5] - a[3], a[2] - a[4]],
    [2 * a[0], 2 * a[1]],
  ];
  const phase = [x, y].reduce(
    (best, part) => (Math.hypot(...part) > Math.hypot(...best) ? part : best),
    z,
  );
  const [re, im] = phase.map((part) => part / Math.hypot(...phase));

  const core = matrix.slice();
  const after = [reflectionTo(axes[0], re, -im), reflectionTo(axes[1], re, im)].map(
    (gate, qubit) => {
      if (onlyFlips(gate, 0)) return undefined;
      applyLocal(core, qubit, adjoint(gate));
      return gate;
    },
  );
  return { core, after };
}

/** A gate that takes Z to the axis that `turned` is, once multiplied by re + i im. */
function reflectionTo(turned: Matrix, re: number, im: number): Matrix {
  const z = turned[0] * re - turned[1] * im;
  const sign = z < 0 ? -1 : 1;
  const x = sign * (turned[4] * re - turned[5] * im);
  const y = sign * (turned[4] * im + turned[5] * re);
  const up = 1 + sign * z;
  const length = Math.sqrt(up * up + x * x + y * y);
  const gate = Float64Array.of(up, 0, x, -y, x, y, -up, 0).map((part) => part / length);
  return sign < 0 ? product(gate, PAULI_X) : gate;
}
