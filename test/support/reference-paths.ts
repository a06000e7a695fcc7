// Single amplitudes of states that are too large to hold, as sums over paths.

import type { Operator } from './reference.js';

export interface Complex {
  readonly re: number;
  readonly im: number;
}

/** One bit of an index, which may be past 2^32. */
export function bitOf(index: number, qubit: number): number {
  return Math.floor(index / 2 ** qubit) % 2;
}

export function multiply(a: Complex, b: Complex): Complex {
  return { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re };
}

/** The indices from which an operator brings amplitude to `index`, each with its factor. */
export function sourcesOf(
  { rows, targets, ones, zeros }: Operator,
  index: number,
): { index: number; factor: Complex }[] {
  const isSet = (qubit: number) => bitOf(index, qubit) === 1;
  if (!ones.every(isSet) || zeros.some(isSet)) return [{ index, factor: { re: 1, im: 0 } }];
  const spread = (value: number) =>
    targets.reduce((sum, qubit, bit) => sum + bitOf(value, bit) * 2 ** qubit, 0);
  const row = targets.reduce((sum, qubit, bit) => sum + bitOf(index, qubit) * 2 ** bit, 0);
  return rows[row]
    .map((factor, column) => ({ index: index - spread(row) + spread(column), factor }))
    .filter(({ factor }) => factor.re !== 0 || factor.im !== 0);
}

/**
 * The amplitude at `index` once `operators` have acted on the state whose amplitudes `initial`
 * gives. The work doubles with each operator that mixes two amplitudes.
 */
export function amplitudeByPaths(
  initial: (index: number) => Complex,
  operators: readonly Operator[],
  index: number,
): Complex {
  const after = (count: number, at: number): Complex =>
    count === 0
      ? initial(at)
      : sourcesOf(operators[count - 1], at)
          .map((source) => multiply(source.factor, after(count - 1, source.index)))
          .reduce((a, b) => ({ re: a.re + b.re, im: a.im + b.im }));
  return after(operators.length, index);
}
