// Checks of the arguments that `StateVector` and `run` share. They may come from untyped code.

import { ArgumentError } from '../errors.js';
import { LIBRARY_CONTEXT } from '../methods/context.js';
import { checkCount, copyList } from '../options.js';
import { findAddon } from '../platform/index.js';
import { MAX_LIKELY_OUTCOMES } from '../statevec/observe/distribution.js';
import { describeList, describeValue } from '../wording.js';

export const checkShots = (shots: unknown) => checkCount('shots', shots, 2 ** 31 - 1);
export const checkOutcomeCount = (count: unknown) =>
  checkCount('mostLikely', count, MAX_LIKELY_OUTCOMES);

/** Draws a seed if none is given. */
export function checkSeed(seed: unknown): number {
  if (seed === undefined) return Math.floor(Math.random() * 2 ** 32);
  if (typeof seed !== 'number' || !Number.isSafeInteger(seed) || seed < 0) {
    throw new ArgumentError(
      `seed must be a whole number from 0 to 2^53 - 1, not ${describeValue(seed)}.`,
    );
  }
  return seed;
}

export function checkPath(path: unknown, name: string): string {
  if (typeof path === 'string' && path !== '' && !path.includes('\0')) return path;
  throw new ArgumentError(`${name} needs the path of a file, not ${describeValue(path)}.`);
}

/** A copy of a list of numbers, and the place of the first item that is no finite number, or -1. */
export function copyNumbers(name: string, given: unknown): { numbers: Float64Array; bad: number } {
  const isTyped = ArrayBuffer.isView(given) && 'length' in given;
  if (!isTyped && (!Array.isArray(given) || Array.isArray(given[0]))) {
    throw new ArgumentError(
      `${name} must be a Float64Array or a flat array of numbers, row after row, not ${describeList(given)}.`,
    );
  }
  const items = isTyped ? (given as Float32Array) : copyList<unknown>(given as unknown[]);
  const copy =
    items instanceof Float64Array &&
    findAddon().addon?.batch.copyFinite(items, LIBRARY_CONTEXT.surveys.host().threads);
  if (copy) return { numbers: copy, bad: -1 };
  const numbers = new Float64Array(items.length);
  for (let at = 0; at < numbers.length; at++) {
    const item = items[at];
    numbers[at] = typeof item === 'number' ? item : NaN;
  }
  return { numbers, bad: numbers.findIndex((number) => !Number.isFinite(number)) };
}
