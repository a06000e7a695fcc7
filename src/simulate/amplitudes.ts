// The amplitudes that a run reports. Their indices count every declared qubit, stored or not.

import { inspect } from 'node:util';
import { ArgumentError } from '../errors.js';
import { checkIndex } from '../statevec/arguments.js';
import type { Engine } from '../statevec/engine.js';
import type { StoredQubits } from '../statevec/stored-qubits.js';

/** An index above 2^53 is a string of decimal digits, which JSON keeps exact. */
export type IndexedAmplitude = [index: number | string, re: number, im: number];

export function checkIndices(indices: readonly (number | bigint)[], qubits: number): bigint[] {
  if (!Array.isArray(indices)) {
    throw new ArgumentError(
      `amplitudes must be an array of indices, such as [0, 5], not ${inspect(indices)}.`,
    );
  }
  return Array.from(indices, (index: number | bigint) => checkIndex(index, qubits));
}

export async function readAmplitudes(
  engine: Engine,
  stored: StoredQubits,
  indices: readonly bigint[],
): Promise<IndexedAmplitude[]> {
  const storedIndices = indices.map((index) => stored.storedIndex(index));
  const values = await engine.amplitudes(storedIndices.map((index) => index ?? 0));
  return indices.map((index, at) => {
    const label = index > 2n ** 53n ? String(index) : Number(index);
    if (storedIndices[at] === undefined) return [label, 0, 0];
    return [label, values[2 * at], values[2 * at + 1]];
  });
}
