// Checks of the arguments that `StateVector` and `run` share. They may come from untyped code.

import { inspect } from 'node:util';
import { ArgumentError, LimitError } from '../errors.js';

const MAX_SHOTS = 2 ** 31 - 1;

export function checkShots(shots: unknown): number {
  if (typeof shots !== 'number' || !Number.isInteger(shots) || shots < 1) {
    throw new ArgumentError(`shots must be a whole number of at least 1, not ${inspect(shots)}.`);
  }
  if (shots > MAX_SHOTS) {
    throw new LimitError(`shots is ${shots}, past the limit of ${MAX_SHOTS}. Ask for fewer.`);
  }
  return shots;
}

/** Draws a seed if none is given. */
export function checkSeed(seed: unknown): number {
  if (seed === undefined) return Math.floor(Math.random() * 2 ** 32);
  if (typeof seed !== 'number' || !Number.isSafeInteger(seed) || seed < 0) {
    throw new ArgumentError(
      `seed must be a whole number from 0 to 2^53 - 1, not ${inspect(seed)}.`,
    );
  }
  return seed;
}

export function checkIndex(index: unknown, qubits: number): bigint {
  if (typeof index !== 'bigint' && !(typeof index === 'number' && Number.isInteger(index))) {
    throw new ArgumentError(`an index must be a whole number or a bigint, not ${inspect(index)}.`);
  }
  if (index < 0 || BigInt(index) >> BigInt(qubits) > 0n) {
    throw new ArgumentError(
      `index ${index} is out of range: ${qubits} qubits have the indices 0 to 2^${qubits} - 1.`,
    );
  }
  if (typeof index === 'number' && !Number.isSafeInteger(index)) {
    throw new ArgumentError(
      `index ${index} is too large for a number to hold exactly. Give a bigint, such as 2n ** 60n.`,
    );
  }
  return BigInt(index);
}

export function checkPath(path: unknown, name: string): string {
  if (typeof path === 'string' && path !== '' && !path.includes('\0')) return path;
  throw new ArgumentError(`${name} needs the path of a file, not ${inspect(path, { depth: 0 })}.`);
}
