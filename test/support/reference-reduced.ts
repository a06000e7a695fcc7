// Reduced density matrices and entropy, the slow and obvious way. Matrices are re, im, ... row by row.

import { range } from './random.js';

/** From the entries of the density matrix of all `width` qubits. */
export function partialTrace(
  width: number,
  qubits: readonly number[],
  entryAt: (row: number, column: number) => number[],
): Float64Array {
  const size = 2 ** qubits.length;
  const offsets = range(size).map((value) =>
    qubits.reduce((sum, qubit, at) => sum + (((value >> at) & 1) << qubit), 0),
  );
  const matrix = new Float64Array(2 * size * size);
  for (let rest = 0; rest < 2 ** width; rest++) {
    if (rest & offsets[size - 1]) continue;
    for (let at = 0; at < size * size; at++) {
      const [re, im] = entryAt(rest + offsets[Math.floor(at / size)], rest + offsets[at % size]);
      matrix[2 * at] += re;
      matrix[2 * at + 1] += im;
    }
  }
  return matrix;
}

export function reducedOf(state: Float64Array, qubits: readonly number[]): Float64Array {
  return partialTrace(Math.log2(state.length / 2), qubits, (row, column) => [
    state[2 * row] * state[2 * column] + state[2 * row + 1] * state[2 * column + 1],
    state[2 * row + 1] * state[2 * column] - state[2 * row] * state[2 * column + 1],
  ]);
}

export function diagonalOf(matrix: Float64Array): number[] {
  const size = Math.sqrt(matrix.length / 2);
  return range(size).map((row) => matrix[2 * row * (size + 1)]);
}

/** By Jacobi rotations of the real matrix of twice the size, which has each eigenvalue twice. */
export function entropyOf(matrix: Float64Array): number {
  const half = Math.sqrt(matrix.length / 2);
  const rows = range(2 * half).map((row) =>
    range(2 * half).map((column) => {
      const at = 2 * ((row % half) * half + (column % half));
      return row < half === column < half
        ? matrix[at]
        : row < half
          ? -matrix[at + 1]
          : matrix[at + 1];
    }),
  );
  for (let sweep = 0, isDiagonal = false; !isDiagonal && sweep < 50; sweep++) {
    isDiagonal = true;
    for (const p of range(2 * half)) {
      for (const q of range(p)) {
        if (Math.abs(rows[p][q]) < 1e-15) continue;
        isDiagonal = false;
        const angle = Math.atan((2 * rows[p][q]) / (rows[q][q] - rows[p][p])) / 2;
        const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
        for (const row of rows)
          [row[p], row[q]] = [cos * row[p] - sin * row[q], sin * row[p] + cos * row[q]];
        const [first, second] = [rows[p], rows[q]];
        rows[p] = first.map((entry, at) => cos * entry - sin * second[at]);
        rows[q] = first.map((entry, at) => sin * entry + cos * second[at]);
      }
    }
  }
  return rows.reduce(
    (sum, row, at) => (row[at] > 0 ? sum - (row[at] * Math.log2(row[at])) / 2 : sum),
    0,
  );
}
