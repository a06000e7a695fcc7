// The matrices of the base gates, which are Qiskit's.

import type { Matrix } from './matrix.js';

export type MatrixOf = (angles: readonly number[]) => Matrix;

const { cos, sin, SQRT1_2: ROOT_HALF } = Math;

/** A gate without angles. All its uses share one matrix. */
export function fixed(entries: readonly number[]): () => Matrix {
  const matrix = new Float64Array(entries);
  return () => matrix;
}

/** Sets one entry of a matrix on two qubits. */
function setEntry(matrix: Matrix, row: number, column: number, re: number, im: number): void {
  matrix[8 * row + 2 * column] = re;
  matrix[8 * row + 2 * column + 1] = im;
}

export function globalPhase(params: readonly number[]): Matrix {
  const matrix = new Float64Array(2);
  matrix[0] = cos(params[0]);
  matrix[1] = sin(params[0]);
  return matrix;
}

/** diag(e^(i first), e^(i second)) */
export function phaseMatrix(first: number, second: number): Matrix {
  const matrix = new Float64Array(8);
  matrix[0] = cos(first);
  matrix[1] = sin(first);
  matrix[6] = cos(second);
  matrix[7] = sin(second);
  return matrix;
}

/** A rotation by `theta` about the unit vector (x, y, 0). */
export function axisRotation(theta: number, x: number, y: number): Matrix {
  const sine = sin(theta / 2);
  const matrix = new Float64Array(8);
  matrix[0] = matrix[6] = cos(theta / 2);
  matrix[2] -= sine * y;
  matrix[3] -= sine * x;
  matrix[4] += sine * y;
  matrix[5] -= sine * x;
  return matrix;
}

export function euler(theta: number, phi: number, lambda: number): Matrix {
  const cosine = cos(theta / 2);
  const sine = sin(theta / 2);
  const cosPhi = cos(phi);
  const sinPhi = sin(phi);
  const cosLambda = cos(lambda);
  const sinLambda = sin(lambda);
  const matrix = new Float64Array(8);
  matrix[0] = cosine;
  matrix[2] -= sine * cosLambda;
  matrix[3] -= sine * sinLambda;
  matrix[4] += sine * cosPhi;
  matrix[5] += sine * sinPhi;
  matrix[6] += cosine * (cosPhi * cosLambda - sinPhi * sinLambda);
  matrix[7] += cosine * (sinPhi * cosLambda + cosPhi * sinLambda);
  return matrix;
}

/**
 * exp(-i theta P / 2), for a product P of two Paulis whose matrix is real. Row r of P has the one
 * entry `signs[r]`, in column r XOR `flips`.
 */
export function pauliRotation(flips: number, signs: readonly number[]): MatrixOf {
  return (params) => {
    const cosine = cos(params[0] / 2);
    const sine = sin(params[0] / 2);
    const matrix = new Float64Array(32);
    for (let row = 0; row < 4; row++) {
      setEntry(matrix, row, row, cosine, 0);
      setEntry(matrix, row, row ^ flips, flips === 0 ? cosine : 0, -sine * signs[row]);
    }
    return matrix;
  };
}

/** The gate `r` between the basis states `low` and `high` of two qubits; the others stay. */
export function subspaceRotation(low: number, high: number): MatrixOf {
  return (params) => {
    const cosine = cos(params[0] / 2);
    const x = sin(params[0] / 2) * cos(params[1]);
    const y = sin(params[0] / 2) * sin(params[1]);
    const matrix = new Float64Array(32);
    for (let row = 0; row < 4; row++) {
      setEntry(matrix, row, row, row === low || row === high ? cosine : 1, 0);
    }
    setEntry(matrix, low, high, -y, -x);
    setEntry(matrix, high, low, y, -x);
    return matrix;
  };
}

/** On two qubits. Row r has one entry, in column `columns[r]`: i if r is `imaginary`, and else 1. */
export function permutation(
  columns: readonly number[],
  imaginary: readonly number[] = [],
): MatrixOf {
  const entries = new Array<number>(32).fill(0);
  columns.forEach(
    (column, row) => (entries[8 * row + 2 * column + Number(imaginary.includes(row))] = 1),
  );
  return fixed(entries);
}

// prettier-ignore
export const ECR = [
  0,  0,   1, 0,   0,  0,   0, 1,
  1,  0,   0, 0,   0, -1,   0, 0,
  0,  0,   0, 1,   0,  0,   1, 0,
  0, -1,   0, 0,   1,  0,   0, 0,
].map((entry) => entry * ROOT_HALF);

export const HADAMARD = [1, 0, 1, 0, 1, 0, -1, 0].map((entry) => entry * ROOT_HALF);
