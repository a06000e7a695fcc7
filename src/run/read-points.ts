// Checks the values that a caller gives to a circuit's parameters, and makes a table of them. A bad
// one fails before any point runs.

import type { Parameter } from '../circuit/instruction.js';
import {
  byElement,
  checkParameterNames,
  missingValue,
  readParameterValue,
} from '../circuit/parameters/binding.js';
import { titleOfPoint, type Points } from '../circuit/parameters/points.js';
import { ArgumentError, about } from '../errors.js';
import { checkOptionNames, copyList, isRecord } from '../options.js';
import { describeList, describeValue, plural } from '../wording.js';
import { copyNumbers } from './arguments.js';

/** The points of `sweepTable`. */
export interface PointTable {
  /** The parameter of each column. An element of an array is named as `w[0]`. */
  readonly names: readonly string[];
  /** A row for each point, one after the other. */
  readonly values: Float64Array | Float32Array | readonly number[];
}

const NO_NUMBERS = new Float64Array(0);

/** The one point of a run. */
export function readPoint(parameters: readonly Parameter[], given: unknown = {}): Points {
  const rows = new Rows(parameters, 1);
  if (!rows.setPlain(0, given)) rows.set(0, byElement(given, parameters), missingValue);
  return rows.points;
}

/** A sweep's points, with the `shared` values added. */
export function readPointList(
  parameters: readonly Parameter[],
  list: unknown,
  shared: unknown = {},
): Points {
  if (!Array.isArray(list)) {
    throw new ArgumentError(
      `sweep needs an array of points, such as [{ theta: 0.1 }], not ${describeValue(list)}.`,
    );
  }
  const common = byElement(shared, parameters);
  const points = copyList<unknown>(list);
  const rows = new Rows(parameters, points.length);
  const hasCommon = Object.keys(common).length > 0;
  points.forEach((point, at) => {
    if (rows.setPlain(at, hasCommon && isRecord(point) ? { ...common, ...point } : point)) return;
    aboutPoint(at, () =>
      rows.set(at, { ...common, ...byElement(point, parameters) }, missingAtPoint),
    );
  });
  return rows.points;
}

/** The points of `sweepTable`. `shared` has the values of the parameters that have no column. */
export function readPointTable(
  all: readonly Parameter[],
  table: unknown,
  shared: unknown = {},
): Points {
  if (!isRecord(table)) {
    throw new ArgumentError(
      `sweepTable needs a table such as { names: ['theta'], values: [0.1, 0.2] }, not ${describeValue(table)}.`,
    );
  }
  checkOptionNames(table, ['names', 'values']);
  const parameters = readColumns(all, table.names);
  const { numbers: values, bad } = copyNumbers('values', table.values);
  if (bad >= 0) {
    const [{ name }, item] = [
      parameters[bad % parameters.length],
      (table.values as unknown[])[bad],
    ];
    const problem = `the parameter ${name} must be a finite number, not ${describeValue(item)}`;
    throw new ArgumentError(`${titleOfPoint(Math.floor(bad / parameters.length))}: ${problem}`);
  }
  const count = values.length / parameters.length;
  if (!Number.isInteger(count)) {
    throw new ArgumentError(
      `values has ${plural(values.length, 'number')}, which are not whole rows for ${plural(parameters.length, 'name')}.\n` +
        '  Give a number for each name at each point.',
    );
  }
  parameters.forEach((parameter, column) => {
    for (let point = 0; parameter.integer && point < count; point++) {
      aboutPoint(point, () =>
        readParameterValue(parameter, values[point * parameters.length + column]),
      );
    }
  });
  const given = byElement(shared, all);
  const twice = parameters.find(({ name }) => name in given);
  if (twice)
    throw new ArgumentError(
      `the parameter ${twice.name} is in both the table and \`params\`. Leave one out.`,
    );
  const inTable = new Set(parameters);
  const others = all.filter((parameter) => !inTable.has(parameter));
  return {
    count,
    parameters,
    values,
    large: new Map(),
    ...(others.length > 0 && { shared: readPoint(others, given) }),
  };
}

function readColumns(all: readonly Parameter[], given: unknown): Parameter[] {
  const names = Array.isArray(given) ? copyList<unknown>(given) : [];
  if (names.length === 0 || !names.every((name) => typeof name === 'string')) {
    throw new ArgumentError(
      `names must list at least one parameter, such as ['theta'], not ${describeList(given)}.`,
    );
  }
  const unused = new Map(all.map((parameter) => [parameter.name, parameter]));
  return names.map((name) => {
    const parameter = unused.get(name);
    if (parameter && unused.delete(name)) return parameter;
    checkParameterNames(
      { [name]: 0 },
      all.map((each) => each.name),
    );
    throw new ArgumentError(`names has ${name} twice; give each parameter one column.`);
  });
}

function aboutPoint(point: number, read: () => unknown): void {
  try {
    read();
  } catch (error) {
    throw about(titleOfPoint(point), error);
  }
}

function missingAtPoint({ name }: Parameter): Error {
  return new ArgumentError(`the parameter ${name} has no value; give it one at every point`);
}

class Rows {
  readonly points: Points;
  private readonly large = new Map<number, bigint>();

  constructor(
    private readonly parameters: readonly Parameter[],
    count: number,
  ) {
    const values = parameters.length > 0 ? new Float64Array(count * parameters.length) : NO_NUMBERS;
    this.points = { count, parameters, values, large: this.large };
  }

  /** The usual point, which has a finite number for each real parameter and nothing else. False for any other. */
  setPlain(row: number, point: unknown): boolean {
    const { parameters } = this;
    if (!isRecord(point) || Object.keys(point).length !== parameters.length) return false;
    return parameters.every(({ name, integer }, column) => {
      const value = Object.hasOwn(point, name) ? point[name] : undefined;
      if (integer || typeof value !== 'number' || !Number.isFinite(value)) return false;
      this.points.values[row * parameters.length + column] = value;
      return true;
    });
  }

  set(row: number, given: Record<string, unknown>, missing: (parameter: Parameter) => Error): void {
    this.parameters.forEach((parameter, column) => {
      if (!Object.hasOwn(given, parameter.name)) throw missing(parameter);
      const [place, value] = [
        row * this.parameters.length + column,
        readParameterValue(parameter, given[parameter.name]),
      ];
      this.points.values[place] = Number(value);
      if (typeof value === 'bigint' && !Number.isSafeInteger(Number(value)))
        this.large.set(place, value);
    });
  }
}
