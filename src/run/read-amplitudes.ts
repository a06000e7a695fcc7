// The arrays that `StateVector.fromArray` takes.

import { partsOf, rowsOf } from '../circuit/user-matrix.js';
import { ArgumentError } from '../errors.js';
import { copyList } from '../options.js';
import { describeValue } from '../wording.js';

/** A vector of complex numbers as re, im, re, im, ... A list of plain numbers is that already. */
export function interleaved(given: unknown): ArrayLike<number> {
  if (ArrayBuffer.isView(given)) return given as Float64Array;
  const list = rowsOf(given);
  const isNumber = (entry: unknown) => typeof entry !== 'object' || Array.isArray(entry);
  if (!Array.isArray(list) || (list === given && copyList<unknown>(list).every(isNumber)))
    return list as number[];
  if (list.length > 1 && Array.isArray(list[0]) && list[0].length > 1) {
    throw new ArgumentError(
      'fromArray needs a vector, and this matrix has several rows and columns.',
    );
  }
  const entries = copyList<unknown>(list).flat();
  return entries.flatMap((entry) => [0, 1].map((part) => partsOf(entry)[part])) as number[];
}

export function qubitsOf(values: ArrayLike<number>): number {
  const isList = Array.isArray(values) || (ArrayBuffer.isView(values) && 'length' in values);
  if (!isList) {
    const given = describeValue(values);
    throw new ArgumentError(`fromArray needs an array or a typed array, not ${given}.`);
  }
  const qubits = Math.log2(values.length / 2);
  if (!Number.isInteger(qubits) || qubits < 1) {
    throw new ArgumentError(
      `${values.length} numbers are not a state. ` +
        'n qubits take 2 * 2^n numbers, as re, im, re, im, ..., and n is at least 1.',
    );
  }
  return qubits;
}
