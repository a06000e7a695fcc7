import { declaredParameters, type Circuit } from '../circuit/circuit.js';
import {
  checkParameterNames,
  checkParameterObject,
  readParameterValue,
  type ParameterValues,
} from '../circuit/parameters.js';
import { ArgumentError } from '../errors.js';
import { describeValue } from '../wording.js';

/** Copies of a sweep's points with the `shared` values added. A bad one fails before any runs. */
export function checkPoints(
  circuit: Circuit,
  points: unknown,
  shared: ParameterValues = {},
): ParameterValues[] {
  if (!Array.isArray(points)) {
    throw new ArgumentError(
      `sweep needs an array of points, such as [{ theta: 0.1 }], not ${describeValue(points)}.`,
    );
  }
  const names = circuit.parameters;
  checkParameterNames(shared, names);
  return Array.from(points, (point: unknown, at) => {
    try {
      checkParameterObject(point);
      const values = { ...shared, ...point };
      checkParameterNames(values, names);
      for (const { name, integer } of declaredParameters(circuit)) {
        if (!Object.hasOwn(values, name)) {
          throw new ArgumentError(`the parameter ${name} has no value; give it one at every point`);
        }
        readParameterValue({ name, integer }, values[name]);
      }
      return values as ParameterValues;
    } catch (error) {
      if (!(error instanceof ArgumentError)) throw error;
      throw new ArgumentError(`point ${at + 1} of the sweep: ${error.message}`);
    }
  });
}
