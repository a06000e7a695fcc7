import type { Matrix } from './gate.js';

/** The number of rows. */
export function sizeOf(matrix: Matrix): number {
  return matrix.length === 8 ? 2 : Math.sqrt(matrix.length >> 1) | 0;
}

export function identity(size: number): Matrix {
  const matrix = new Float64Array(2 * size * size);
  for (let row = 0; row < size; row++) matrix[2 * row * (size + 1)] = 1;
  return matrix;
}

/** The conjugate transpose, as a new matrix. */
export function adjoint(matrix: Matrix): Matrix {
  const dimension = sizeOf(matrix);
  const result = new Float64Array(matrix.length);
  for (let row = 0; row < dimension; row++) {
    for (let column = 0; column < dimension; column++) {
      const from = 2 * (row * dimension + column);
      const to = 2 * (column * dimension + row);
      result[to] = matrix[from];
      result[to + 1] = 0 - matrix[from + 1]; // Negation would turn 0 into -0.
    }
  }
  return result;
}

/** The largest magnitude among the entries of M M† - I: zero for a unitary matrix. */
export function unitarityError(matrix: Matrix): number {
  const rowLength = 2 * sizeOf(matrix);
  let largest = 0;
  for (let first = 0; first < matrix.length; first += rowLength) {
    for (let second = first; second < matrix.length; second += rowLength) {
      let re = first === second ? -1 : 0;
      let im = 0;
      for (let offset = 0; offset < rowLength; offset += 2) {
        const firstRe = matrix[first + offset];
        const firstIm = matrix[first + offset + 1];
        const secondRe = matrix[second + offset];
        const secondIm = matrix[second + offset + 1];
        re += firstRe * secondRe + firstIm * secondIm;
        im += firstIm * secondRe - firstRe * secondIm;
      }
      largest = Math.max(largest, Math.hypot(re, im));
    }
  }
  return largest;
}
