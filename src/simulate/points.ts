import type { CircuitData } from '../circuit/circuit-data.js';
import { byElement, readParameterValue, type Binding } from '../circuit/parameters.js';
import { ArgumentError } from '../errors.js';
import { describeValue } from '../wording.js';

/** A sweep's points with the `shared` values added. A bad one fails before any runs. */
export function checkPoints(
  { parameters }: CircuitData,
  points: unknown,
  shared: unknown = {},
): Binding[] {
  if (!Array.isArray(points)) {
    throw new ArgumentError(
      `sweep needs an array of points, such as [{ theta: 0.1 }], not ${describeValue(points)}.`,
    );
  }
  const common = byElement(shared, parameters);
  return Array.from(points, (point: unknown, at) => {
    try {
      const values = { ...common, ...byElement(point, parameters) };
      return new Map(
        parameters.map(({ name, integer }) => {
          if (Object.hasOwn(values, name)) {
            return [name, readParameterValue({ name, integer }, values[name])];
          }
          throw new ArgumentError(`the parameter ${name} has no value; give it one at every point`);
        }),
      );
    } catch (error) {
      if (!(error instanceof ArgumentError)) throw error;
      throw new ArgumentError(`point ${at + 1} of the sweep: ${error.message}`);
    }
  });
}
