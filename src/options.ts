// Checks and copies of options, which may come from untyped code.

import { ArgumentError, LimitError } from './errors.js';
import { describeValue } from './wording.js';

/** Whether it is an object of named values, and not such as a Map, or a list with a billion keys. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

/** Throws unless `options` is an object with none but the `known` keys. */
export function checkOptionNames(options: unknown, known: readonly string[]): void {
  if (!isRecord(options)) {
    throw new ArgumentError(`options must be an object, not ${describeValue(options)}.`);
  }
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new ArgumentError(`unknown option '${unknown}'.\n  The options are ${known.join(', ')}.`);
  }
}

/** Throws unless `value` is absent or one of the `choices`. */
export function checkChoice(name: string, value: unknown, choices: readonly unknown[]): void {
  if (value !== undefined && !choices.includes(value)) {
    throw new ArgumentError(
      `${name} must be one of ${choices.join(', ')}, not ${describeValue(value)}.`,
    );
  }
}

/** Throws unless `value` is a whole number from 1 to `limit`. */
export function checkCount(name: string, value: unknown, limit = Infinity): number {
  if (typeof value !== 'number' || !Number.isInteger(value) || value < 1) {
    throw new ArgumentError(
      `${name} must be a whole number of at least 1, not ${describeValue(value)}.`,
    );
  }
  if (value <= limit) return value;
  throw new LimitError(`${name} is ${value}, past the limit of ${limit}. Ask for fewer.`);
}

/**
 * A copy that ends with the first item that is missing or undefined, which the caller must refuse.
 * A sparse array costs its owner nothing, but a whole copy of it could exhaust the heap.
 */
export function copyList<Item>(list: readonly Item[]): Item[] {
  const copy: Item[] = [];
  for (const item of list) {
    copy.push(item);
    if (item === undefined) break;
  }
  return copy;
}

/** Copies the arrays and plain objects in a value, as deep as a noise model's matrices. */
export function copyData<Value>(value: Value): Value {
  const DEPTH = 7;
  // A part that is reached by many paths, as in a cycle, is copied only once for each depth.
  const copies = Array.from({ length: DEPTH }, () => new Map<object, unknown>());
  const copy = (part: unknown, depth: number): unknown => {
    if (depth === DEPTH || typeof part !== 'object' || part === null) return part;
    if (!copies[depth].has(part))
      copies[depth].set(
        part,
        copyParts(part, (item) => copy(item, depth + 1)),
      );
    return copies[depth].get(part);
  };
  return copy(value, 0) as Value;
}

function copyParts(value: object, copy: (part: unknown) => unknown): unknown {
  if (Array.isArray(value))
    return Object.assign(copyList(value).map(copy), { length: value.length });
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, copy(item)]));
}
