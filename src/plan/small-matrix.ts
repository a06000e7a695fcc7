// The little linear algebra that lowering and fusion need.

import { BASE_GATES } from '../circuit/gates.js';
import { multiply, sizeOf, type Matrix } from '../circuit/matrix.js';
import { countInWord, permute } from './bits.js';
import type { PhaseTerm } from './phases.js';
import { argument, cosine, sine, wrap, type Turns } from './turns.js';

/** An entry this small is rounding error: a few units in the last place of 1. */
const NEGLIGIBLE = 2e-15;

export const PAULI_X = BASE_GATES.x.matrix([]);

/** Whether each row r has its only entry in column r XOR `flips`. With 0, the matrix is diagonal. */
export function onlyFlips(matrix: Matrix, flips: number): boolean {
  const size = sizeOf(matrix);
  for (let row = 0, at = 0; row < size; row++) {
    for (let column = 0; column < size; column++, at += 2) {
      if (column === (row ^ flips)) continue;
      if (Math.abs(matrix[at]) > NEGLIGIBLE || Math.abs(matrix[at + 1]) > NEGLIGIBLE) return false;
    }
  }
  return true;
}

/** Renumbers the rows and the columns. */
export function relabel(
  matrix: Matrix,
  rowFrom: (row: number) => number,
  columnFrom: (column: number) => number = rowFrom,
): Matrix {
  const size = sizeOf(matrix);
  const result = new Float64Array(matrix.length);
  for (let row = 0, at = 0; row < size; row++) {
    for (let column = 0; column < size; column++, at += 2) {
      const from = 2 * (rowFrom(row) * size + columnFrom(column));
      result[at] = matrix[from];
      result[at + 1] = matrix[from + 1];
    }
  }
  return result;
}

/** Exchanges the two bits of a number below 4. */
export function swapTwoBits(index: number): number {
  return (index >> 1) | ((index & 1) << 1);
}

/** Replaces two rows of `matrix` by the 2x2 `factor` times them. */
export function mixRows(
  matrix: Matrix,
  size: number,
  first: number,
  second: number,
  factor: Matrix,
): void {
  // Read one by one: destructuring an array is slow until the engine has optimised the function.
  const aRe = factor[0];
  const aIm = factor[1];
  const bRe = factor[2];
  const bIm = factor[3];
  const cRe = factor[4];
  const cIm = factor[5];
  const dRe = factor[6];
  const dIm = factor[7];
  const end = 2 * size * (first + 1);
  for (let u = 2 * size * first, v = 2 * size * second; u < end; u += 2, v += 2) {
    const uRe = matrix[u];
    const uIm = matrix[u + 1];
    const vRe = matrix[v];
    const vIm = matrix[v + 1];
    matrix[u] = aRe * uRe - aIm * uIm + bRe * vRe - bIm * vIm;
    matrix[u + 1] = aRe * uIm + aIm * uRe + bRe * vIm + bIm * vRe;
    matrix[v] = cRe * uRe - cIm * uIm + dRe * vRe - dIm * vIm;
    matrix[v + 1] = cRe * uIm + cIm * uRe + dRe * vIm + dIm * vRe;
  }
}

/** `later` times `earlier`. */
export function product(later: Matrix, earlier: Matrix): Matrix {
  if (earlier.length !== 8) return multiply(later, earlier);
  const result = new Float64Array(8);
  for (let at = 0; at < 8; at++) result[at] = earlier[at];
  mixRows(result, 2, 0, 1, later);
  return result;
}

/** Multiplies `entries` of a matrix by a phase: those from `first`, `stride` apart. */
export function turnEntries(
  matrix: Matrix,
  first: number,
  stride: number,
  entries: number,
  turns: Turns,
): void {
  const re = cosine(turns);
  const im = sine(turns);
  for (let left = entries, at = 2 * first; left > 0; left--, at += 2 * stride) {
    const old = matrix[at];
    matrix[at] = old * re - matrix[at + 1] * im;
    matrix[at + 1] = old * im + matrix[at + 1] * re;
  }
}

/** The arguments of the diagonal's entries, in turns. */
export function diagonalTurns(matrix: Matrix): number[] {
  const size = sizeOf(matrix);
  const turns: number[] = [];
  for (let at = 0; at < matrix.length; at += 2 * (size + 1)) {
    turns.push(argument(matrix[at], matrix[at + 1]));
  }
  return turns;
}

/** The terms that give basis state i of `wires` the phase `turns[i] - turns[0]`. */
export function parityTerms(turns: readonly number[], wires: readonly number[]): PhaseTerm[] {
  const terms: PhaseTerm[] = [];
  for (let subset = 1; subset < turns.length; subset++) {
    let sum = 0;
    for (let state = 0; state < turns.length; state++) {
      sum += countInWord(state & subset) & 1 ? turns[state] : -turns[state];
    }
    const share = wrap((2 * sum) / turns.length);
    if (share !== 0) terms.push({ wires: permute(subset, wires), turns: share });
  }
  return terms;
}

/** A 2x2 unitary as e^(i global) P(after) [[cos, -sin], [sin, cos]] P(before), angles in turns. */
export interface EulerAngles {
  readonly cos: number;
  readonly sin: number;
  readonly global: number;
  readonly before: number;
  readonly after: number;
}

export function eulerAngles(matrix: Matrix): EulerAngles {
  const cos = Math.sqrt(matrix[0] ** 2 + matrix[1] ** 2);
  const sin = Math.sqrt(matrix[4] ** 2 + matrix[5] ** 2);
  const norm = Math.sqrt(cos * cos + sin * sin);
  const global = argument(matrix[0], matrix[1]);
  const after = argument(matrix[4], matrix[5]) - global;
  // A small entry's argument is ill-conditioned, so the last angle comes from a large one.
  const before =
    cos > sin
      ? argument(matrix[6], matrix[7]) - global - after
      : argument(-matrix[2], -matrix[3]) - global;
  return { cos: cos / norm, sin: sin / norm, global, before, after };
}
