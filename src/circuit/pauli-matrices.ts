// Small matrices in terms of Pauli strings.

import { sizeOf, type Matrix } from './matrix.js';

/** X where only `flips` has a bit, Z where only `signs` has, and Y where both have. */
export interface PauliMasks {
  readonly flips: number;
  readonly signs: number;
}

/** The string takes the basis state `state` to `state ^ flips`, times this power of i. */
function powerOfI({ flips, signs }: PauliMasks, state: number): number {
  const ones = (bits: number) => bits.toString(2).replaceAll('0', '').length;
  return (ones(flips & signs) + 2 * ones(state & signs)) % 4;
}

/** The weight of a Pauli string P in a Hermitian matrix M: the trace of M P, over its size. */
export function weightOfPauli(matrix: Matrix, string: PauliMasks): number {
  const size = sizeOf(matrix);
  let trace = 0;
  for (let row = 0; row < size; row++) {
    const at = 2 * (row * size + (row ^ string.flips));
    trace += [matrix[at], -matrix[at + 1], -matrix[at], matrix[at + 1]][powerOfI(string, row)];
  }
  return trace / size;
}

/** U P U†. */
export function conjugatePauli(unitary: Matrix, string: PauliMasks): Matrix {
  const size = sizeOf(unitary);
  return unitary.map((_, at) => {
    const [row, column] = [Math.floor(at / 2 / size), (at >> 1) % size];
    let sum = 0;
    for (let state = 0; state < size; state++) {
      const [a, b] = [2 * (row * size + (state ^ string.flips)), 2 * (column * size + state)];
      const re = unitary[a] * unitary[b] + unitary[a + 1] * unitary[b + 1];
      const im = unitary[a + 1] * unitary[b] - unitary[a] * unitary[b + 1];
      // The imaginary part is the real part after three more quarter turns.
      sum += [re, -im, -re, im][(powerOfI(string, state) + 3 * (at & 1)) % 4];
    }
    return sum;
  });
}
