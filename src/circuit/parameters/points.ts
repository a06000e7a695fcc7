// The values of a circuit's parameters at many points, as a table.

import type { Scalar } from '../classical/operators.js';
import type { Parameter } from '../instruction.js';
import type { Binding } from './binding.js';

export interface Points {
  readonly count: number;
  /** The table's columns. */
  readonly parameters: readonly Parameter[];
  /** A row for each point. */
  readonly values: Float64Array;
  /** The integers that a double cannot hold, by their places in `values`. */
  readonly large: ReadonlyMap<number, bigint>;
  /** One row for the circuit's other parameters, which are the same at every point. */
  readonly shared?: Points;
}

/** All the parameters, in the order of a whole row. */
export function parametersOfPoints({ parameters, shared }: Points): readonly Parameter[] {
  return shared ? parameters.concat(shared.parameters) : parameters;
}

/** The whole rows of some points. */
export function rowsOfPoints(
  { parameters, values, shared }: Points,
  first: number,
  count: number,
): Float64Array {
  const own = parameters.length;
  if (!shared) return values.subarray(first * own, (first + count) * own);
  const width = own + shared.values.length;
  const rows = new Float64Array(count * width);
  for (let row = 0; row < count; row++) {
    for (let at = 0; at < own; at++) rows[row * width + at] = values[(first + row) * own + at];
    rows.set(shared.values, row * width + own);
  }
  return rows;
}

export function valueAt(
  { parameters, values, large }: Points,
  point: number,
  column: number,
): Scalar {
  const place = point * parameters.length + column;
  return parameters[column].integer ? (large.get(place) ?? BigInt(values[place])) : values[place];
}

export function bindingAt(points: Points, point: number): Binding {
  const binding = new Map(points.shared && bindingAt(points.shared, 0));
  points.parameters.forEach(({ name }, column) =>
    binding.set(name, valueAt(points, point, column)),
  );
  return binding;
}

export function titleOfPoint(point: number): string {
  return `point ${point + 1} of the sweep`;
}
