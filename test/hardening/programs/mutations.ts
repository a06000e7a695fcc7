// Turns arguments that are right into ones that are wrong in one place.

import {
  BUFFER_CHANGES,
  NUMBERS,
  throwCallersError,
  type Makers,
  type NumberArray,
} from './wrong-values.js';

/** A place in the arguments: the keys that lead to it. */
export type Path = readonly string[];

/** Gives a whole number below `count`. */
export type Choose = (count: number) => number;

type Container = Record<string, unknown>;

function isContainer(value: unknown): value is Container {
  if (typeof value !== 'object' || value === null) return false;
  return Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
}

/** Copies arrays and plain objects. Mutations replace whatever else they change. */
export function copyContainers<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(copyContainers) as Value;
  if (!isContainer(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, copyContainers(item)]);
  return Object.fromEntries(entries) as Value;
}

export function pathsIn(value: unknown): Path[] {
  if (!isContainer(value)) return [];
  return Object.keys(value).flatMap((key) => [
    [key],
    ...pathsIn(value[key]).map((path) => [key, ...path]),
  ]);
}

export function pick<Item>(items: readonly Item[], choose: Choose): Item {
  return items[choose(items.length)];
}

function nudge(number: number, choose: Choose): number {
  const bit = 2 ** choose(choose(2) ? 16 : 53);
  const flipped = Math.floor(number / bit) % 2 ? number - bit : number + bit;
  return pick([number + 1, number - 1, flipped, flipped, pick(NUMBERS, choose)], choose);
}

function changeNumbers(array: NumberArray, choose: Choose): [string, unknown] {
  const at = choose(Math.max(array.length, 1));
  const copy = array.slice();
  switch (choose(8)) {
    case 0:
      return [`cut to ${at}`, array.subarray(0, at)];
    case 1: {
      const [name, change] = pick(Object.entries(BUFFER_CHANGES), choose);
      return [name, change(array)];
    }
    case 2:
      copy[at] = array[choose(Math.max(array.length, 1))];
      break;
    default:
      copy[at] = nudge(array[at], choose);
  }
  return [`with ${copy[at]} at ${at}`, copy];
}

/** A value that is close to this one, and what was done, if it is of a kind that has any. */
function nearly(value: unknown, choose: Choose): [string, unknown] | undefined {
  if (ArrayBuffer.isView(value)) return changeNumbers(value as NumberArray, choose);
  if (typeof value === 'number') {
    const number = pick([value + 1, value - 1, -value, pick(NUMBERS, choose)], choose);
    return [String(number), number];
  }
  if (typeof value === 'string') {
    const length = choose(value.length + 1);
    return [`cut to ${length}`, value.slice(0, length)];
  }
  if (!Array.isArray(value)) return undefined;
  const items: unknown[] = value;
  return pick<[string, unknown]>(
    [
      ['doubled', items.concat(items)],
      ['shortened', items.slice(1)],
      ['with a hole', Object.assign(items.slice(), { length: items.length + 1 })],
      ['with a huge length', Object.assign(items.slice(), { length: 2 ** 32 - 1 })],
    ],
    choose,
  );
}

export interface Mutating {
  readonly wrongValues: Makers;
  /** Whether a getter may give the right value at first and a wrong one later. */
  readonly isFickle: boolean;
}

/** Changes `values` at `path`, and says how. */
export function mutate(values: unknown[], path: Path, choose: Choose, how: Mutating): string {
  const parent = path.slice(0, -1).reduce((at, key) => (at as Container)[key], values as unknown);
  const key = path.at(-1)!;
  const right = (parent as Container)[key];
  const [wrongName, makeWrong] = pick(Object.entries(how.wrongValues), choose);
  const isNear = choose(ArrayBuffer.isView(right) ? 8 : 3) > (ArrayBuffer.isView(right) ? 0 : 1);
  const [name, wrong] = (isNear && nearly(right, choose)) || [wrongName, makeWrong()];
  const define = (property: PropertyDescriptor, description: string) => {
    Object.defineProperty(parent, key, { ...property, enumerable: true, configurable: true });
    return `${path.join('.')}: ${description}`;
  };
  const kind = path.length > 1 ? choose(16) : undefined;
  if (kind === 0) return define({ get: throwCallersError }, 'a getter that throws');
  if (kind === 1 && how.isFickle) {
    let reads = 0;
    return define({ get: () => (reads++ ? wrong : right) }, `right at first, then ${name}`);
  }
  return define({ value: wrong, writable: true }, name);
}
