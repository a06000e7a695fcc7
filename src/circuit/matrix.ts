/** A square complex matrix, row by row, as re, im, re, im, ... */
export type Matrix = Float64Array;

/** The number of rows. */
export function sizeOf(matrix: Matrix): number {
  return matrix.length === 8 ? 2 : Math.sqrt(matrix.length >> 1) | 0;
}

export function identity(size: number): Matrix {
  const matrix = new Float64Array(2 * size * size);
  for (let row = 0; row < size; row++) matrix[2 * row * (size + 1)] = 1;
  return matrix;
}

export function transpose(matrix: Matrix): Matrix {
  const size = sizeOf(matrix);
  const result = new Float64Array(matrix.length);
  for (let row = 0, at = 0; row < size; row++) {
    for (let from = 2 * row; from < matrix.length; from += 2 * size) {
      result[at++] = matrix[from];
      result[at++] = matrix[from + 1];
    }
  }
  return result;
}

/** The conjugate transpose, as a new matrix. Subtraction, unlike negation, never gives -0. */
export function adjoint(matrix: Matrix): Matrix {
  const result = transpose(matrix);
  for (let at = 1; at < result.length; at += 2) result[at] = 0 - result[at];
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

export function multiply(later: Matrix, earlier: Matrix): Matrix {
  const result = new Float64Array(earlier.length);
  const size = sizeOf(earlier);
  for (let row = 0, at = 0; row < size; row++) {
    for (let column = 0; column < size; column++, at += 2) {
      for (let k = 0; k < size; k++) {
        const a = 2 * (row * size + k);
        const b = 2 * (k * size + column);
        result[at] += later[a] * earlier[b] - later[a + 1] * earlier[b + 1];
        result[at + 1] += later[a] * earlier[b + 1] + later[a + 1] * earlier[b];
      }
    }
  }
  return result;
}
