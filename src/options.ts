// Checks and copies of options, which may come from untyped code.

import { inspect } from 'node:util';
import { ArgumentError } from './errors.js';

/** Throws unless `options` is an object with none but the `known` keys. */
export function checkOptionNames(options: unknown, known: readonly string[]): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw new ArgumentError(`options must be an object, not ${inspect(options)}.`);
  }
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new ArgumentError(`unknown option '${unknown}'.\n  The options are ${known.join(', ')}.`);
  }
}

/** Throws unless `value` is absent or one of the `choices`. */
export function checkChoice(name: string, value: unknown, choices: readonly unknown[]): void {
  if (value !== undefined && !choices.includes(value)) {
    throw new ArgumentError(`${name} must be one of ${choices.join(', ')}, not ${inspect(value)}.`);
  }
}

/** Copies the arrays and plain objects in a value, as deep as a noise model's matrices. */
export function copyData<Value>(value: Value, depth = 7): Value {
  if (depth === 0 || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => copyData(item, depth - 1)) as Value;
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  const entries = Object.entries(value as object);
  return Object.fromEntries(
    entries.map(([name, item]) => [name, copyData(item, depth - 1)]),
  ) as Value;
}
