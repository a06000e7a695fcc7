// Writes a 4x4 unitary as the kernels' PairSteps or ParitySteps (native/kernels/register_ops.hpp).
//
// Six Givens rotations make the matrix diagonal, so it is that diagonal followed by their inverses.
// Let each amplitude be stored divided by a factor of our choosing. A rotation's first column can then
// go into the factors, and since it is unitary its other two entries share one phase. That leaves
// three real numbers and six multiply-adds a step. Of the factors that are left at the end, one is the
// whole state's and two are those of the wires, so the kernel need only apply the last row's.
//
// A matrix in Schmidt form (lower/defer-locals.ts) has no need of the last two steps.

import type { Matrix } from '../../circuit/matrix.js';
import { argument, cosine, sine, wrap } from '../turns.js';

export interface PairSteps {
  /** Four numbers for each step, then the factors that the kernel applies. */
  readonly numbers: Float64Array;
  readonly keepsParity: boolean;
  /** What is left out of the result: lengths and phases, for all rows and for each wire's 1s. */
  readonly lengths: readonly [all: number, low: number, high: number];
  readonly turns: readonly [all: number, low: number, high: number];
}

/** The two rows of each step, in the kernel's order. */
const UPPER = [2, 1, 1, 0, 0, 0];
const LOWER = [3, 3, 2, 3, 2, 1];
const ALL_STEPS = 0b111111;
const SCHMIDT_STEPS = 0b001111;
const PARITY_STEPS = 0b001100;
/**
 * A step gives both of its rows factors that follow from its upper row's. This one starts from its
 * lower row instead, so that all four follow from one, and gains do not compound from gate to gate.
 */
const UPWARD_STEP = 3;

/** Rounding error, as the products of a run of gates leave it. */
const NEGLIGIBLE = 1e-14;
/** Stored amplitudes grow by the inverse of their factors. */
const MIN_FACTOR = 2 ** -14;

// Reused from matrix to matrix.
const work = new Float64Array(32);
/** For each step, the complex numbers x and y of the rotation [[x, -y*], [y, x*]]. */
const rotations = new Float64Array(24);
const factors = new Float64Array(8);

/**
 * For amplitudes whose 1s on each wire are still to be multiplied by its gain. Undefined if the matrix
 * is not unitary, or a step would be too close to a swap or to nothing.
 */
export function toPairSteps(
  matrix: Matrix,
  lowGain: number,
  highGain: number,
): PairSteps | undefined {
  work.set(matrix);
  let taken = 0;
  for (let step = 5; step >= 0; step--) {
    if (eliminate(step)) taken |= 1 << step;
  }
  const keepsParity = (taken & ~PARITY_STEPS) === 0;
  if (!(keepsParity || taken === ALL_STEPS || taken === SCHMIDT_STEPS) || !takeDiagonal())
    return undefined;

  for (let at = 2; at < 8; at++) factors[at] *= (at & 2 ? lowGain : 1) * (at & 4 ? highGain : 1);

  const numbers = new Float64Array(keepsParity ? 12 : 26);
  for (let step = 0; step < 6; step++) {
    const at = 4 * (keepsParity ? step - 2 : step);
    const isUpward = step === UPWARD_STEP && !keepsParity;
    if (taken & (1 << step) && !writeStep(step, isUpward, numbers, at)) return undefined;
  }
  const all = lengthOf(0);
  const [low, high] = [lengthOf(1) / all, lengthOf(2) / all];
  const first = turnsOf(0);
  const turns = [first, turnsOf(1) - first, turnsOf(2) - first] as const;
  // Small angles give the rows of a parity's steps very unequal lengths, so those are applied at once.
  const lengths = keepsParity ? ([all, 1, 1] as const) : ([all, low, high] as const);
  if (keepsParity) numbers.set([low, high], 8);
  const length = lengthOf(3) / (all * lengths[1] * lengths[2]);
  const last = wrap(turnsOf(3) - first - turns[1] - turns[2]);
  numbers[numbers.length - 2] = length * cosine(last);
  numbers[numbers.length - 1] = length * sine(last);
  return { numbers, keepsParity, lengths, turns };
}

const lengthOf = (row: number) => Math.sqrt(factors[2 * row] ** 2 + factors[2 * row + 1] ** 2);
const turnsOf = (row: number) => argument(factors[2 * row], factors[2 * row + 1]);

/** Rotates the step's rows so that the lower has 0 under the upper's diagonal. False if it has. */
function eliminate(step: number): boolean {
  const upper = 8 * UPPER[step];
  const lower = 8 * LOWER[step];
  const column = 2 * UPPER[step];
  const below = work[lower + column] ** 2 + work[lower + column + 1] ** 2;
  if (below < NEGLIGIBLE ** 2) return false;
  const length = Math.sqrt(work[upper + column] ** 2 + work[upper + column + 1] ** 2 + below);
  const xRe = (rotations[4 * step] = work[upper + column] / length);
  const xIm = (rotations[4 * step + 1] = work[upper + column + 1] / length);
  const yRe = (rotations[4 * step + 2] = work[lower + column] / length);
  const yIm = (rotations[4 * step + 3] = work[lower + column + 1] / length);
  for (let at = column; at < 8; at += 2) {
    const uRe = work[upper + at];
    const uIm = work[upper + at + 1];
    const vRe = work[lower + at];
    const vIm = work[lower + at + 1];
    work[upper + at] = xRe * uRe + xIm * uIm + yRe * vRe + yIm * vIm;
    work[upper + at + 1] = xRe * uIm - xIm * uRe + yRe * vIm - yIm * vRe;
    work[lower + at] = xRe * vRe - xIm * vIm - yRe * uRe + yIm * uIm;
    work[lower + at + 1] = xRe * vIm + xIm * vRe - yRe * uIm - yIm * uRe;
  }
  return true;
}

/** The diagonal that is left gives the first factors. False if more is left, or it is not phases. */
function takeDiagonal(): boolean {
  for (let row = 0; row < 4; row++) {
    const re = (factors[2 * row] = work[10 * row]);
    const im = (factors[2 * row + 1] = work[10 * row + 1]);
    if (Math.abs(re * re + im * im - 1) > 1e-9) return false;
    for (let at = 10 * row + 2; at < 8 * row + 8; at++) {
      if (Math.abs(work[at]) > NEGLIGIBLE) return false;
    }
  }
  return true;
}

function writeStep(step: number, isUpward: boolean, numbers: Float64Array, at: number): boolean {
  const u = 2 * (isUpward ? LOWER : UPPER)[step];
  const v = 2 * (isUpward ? UPPER : LOWER)[step];
  // With its rows the other way round, a rotation has x* for x and -y* for y.
  const sign = isUpward ? -1 : 1;
  const xRe = rotations[4 * step];
  const xIm = sign * rotations[4 * step + 1];
  const yRe = sign * rotations[4 * step + 2];
  const yIm = rotations[4 * step + 3];
  const oldRe = factors[v];
  const oldIm = factors[v + 1];
  const uRe = xRe * factors[u] - xIm * factors[u + 1];
  const uIm = xRe * factors[u + 1] + xIm * factors[u];
  factors[v] = yRe * factors[u] - yIm * factors[u + 1];
  factors[v + 1] = yRe * factors[u + 1] + yIm * factors[u];
  factors[u] = uRe;
  factors[u + 1] = uIm;
  const uSquared = uRe * uRe + uIm * uIm;
  const vSquared = factors[v] ** 2 + factors[v + 1] ** 2;
  if (Math.min(uSquared, vSquared) < MIN_FACTOR ** 2) return false;

  // With z = conj(y) (v's old factor) conj(u's new factor), v adds -z / |u's|^2 to u, z / |v's|^2 to v.
  const re = yRe * oldRe + yIm * oldIm;
  const im = yRe * oldIm - yIm * oldRe;
  numbers[at] = re * uRe + im * uIm;
  numbers[at + 1] = im * uRe - re * uIm;
  numbers[at + 2] = -1 / uSquared;
  numbers[at + 3] = 1 / vSquared;
  return true;
}
