// Giving values to a circuit's parameters.

import { ArgumentError } from '../../errors.js';
import { copyList, isRecord } from '../../options.js';
import { describeValue } from '../../wording.js';
import { parametersOf } from '../angle.js';
import type { CircuitData } from '../circuit-data.js';
import { substitute } from '../classical/expression.js';
import { isTrue, type Scalar } from '../classical/operators.js';
import { withAngles } from '../computed-gate.js';
import { expressionsOf, mapBlocks, mapExpressions } from '../instruction.js';
import type { Instruction, Parameter } from '../instruction.js';
import { errorAt } from '../site.js';
import { partsOf, rowsOf } from '../user-matrix.js';

type ParameterValue = number | bigint | boolean | readonly ParameterValue[] | MathjsValues;
type MathjsValues = { toArray(): unknown; toString(): string };

/** Values by name. An integer past 2^53 is a bigint. An array or a mathjs matrix `w` stands for `w[0]`, `w[1]`, ... */
export type ParameterValues = Readonly<Record<string, ParameterValue>>;

/** Checked values, one for each of a circuit's parameters. */
export type Binding = ReadonlyMap<string, Scalar>;

/** Checks a caller's values. A missing, unknown or unfit one is an error. */
export function readBinding(parameters: readonly Parameter[], given: unknown = {}): Binding {
  const values = byElement(given, parameters);
  return new Map(
    parameters.map((parameter) => {
      if (!Object.hasOwn(values, parameter.name)) throw missingValue(parameter);
      return [parameter.name, readParameterValue(parameter, values[parameter.name])];
    }),
  );
}

/** A caller's values, with each array replaced by its elements. Every name must be a parameter's. */
export function byElement(
  given: unknown,
  parameters: readonly Parameter[],
): Record<string, unknown> {
  checkParameterObject(given);
  const names = parameters.map(({ name }) => name);
  const known = new Set(names);
  const values = Object.create(null) as Record<string, unknown>;
  const add = (name: string, given: unknown): void => {
    const value = rowsOf(given);
    if (name in values) throw new ArgumentError(`the parameter ${name} is given twice`);
    if (known.has(name) || !names.some((each) => each.startsWith(`${name}[`))) {
      values[name] = value;
    } else if (Array.isArray(value)) {
      copyList<unknown>(value).forEach((element, at) => add(`${name}[${at}]`, element));
    } else {
      throw new ArgumentError(`the parameter ${name} needs an array, not ${describeValue(value)}`);
    }
  };
  for (const [name, value] of Object.entries(given)) add(name, value);
  checkParameterNames(values, names);
  return values;
}

/** The circuit with a value in place of every parameter. */
export function bindParameters(circuit: CircuitData, binding: Binding): CircuitData {
  if (circuit.parameters.length === 0) return circuit;
  return {
    ...circuit,
    parameters: [],
    instructions: bind(circuit.instructions, binding),
    outputs: circuit.outputs.map((output) => ({
      ...output,
      parts: output.parts.map((part) => substitute(part, binding)),
    })),
  };
}

/** Checks that `values` is a plain object, and that each of its keys is among `names`. */
export function checkParameterNames(values: unknown, names: readonly string[]): void {
  checkParameterObject(values);
  const known = new Set(names);
  const unknown = Object.keys(values).find((name) => !known.has(name));
  if (unknown === undefined) return;
  throw new ArgumentError(
    `there is no parameter ${describeValue(unknown)}; ` +
      (names.length === 0 ? 'the circuit has none' : `the circuit has ${names.join(', ')}`),
  );
}

export function checkParameterObject(values: unknown): asserts values is Record<string, unknown> {
  if (isRecord(values)) return;
  throw new ArgumentError(
    `params must be a plain object, such as { theta: 0.3 }, not ${describeValue(values)}`,
  );
}

/** A caller's value for a parameter, checked against its type. */
export function readParameterValue(parameter: Parameter, given: unknown): Scalar {
  const { integer } = parameter;
  const [re, im] = Array.isArray(given) ? [] : partsOf(given);
  const value = typeof given === 'boolean' ? Number(given) : im === 0 ? re : given;
  let wanted = 'a finite number';
  if (integer === undefined) {
    const real = typeof value === 'bigint' ? Number(value) : value;
    if (typeof real === 'number' && Number.isFinite(real)) return real;
  } else {
    const { least, most } = integer;
    if (typeof value === 'bigint' || (typeof value === 'number' && Number.isSafeInteger(value))) {
      if (value >= (least ?? value) && value <= (most ?? value)) return BigInt(value);
    }
    wanted = 'a whole number';
    if (least !== undefined) wanted += ` from ${least} ${most === undefined ? 'up' : `to ${most}`}`;
  }
  const found = typeof given === 'bigint' ? `${given}` : describeValue(given);
  throw parameterError(parameter, `must be ${wanted}, not ${found}`);
}

/** The error for running a circuit whose parameter has no value. */
export function missingValue(parameter: Parameter): Error {
  return parameterError(parameter, `has no value; ${howToGive(parameter.name)}`);
}

/** The remedy for a parameter that has no value. */
export function howToGive(name: string): string {
  return `give it one with \`params: { ${name.includes('[') ? `'${name}'` : name}: VALUE }\``;
}

function parameterError({ name, site }: Parameter, problem: string): Error {
  const message = `the parameter ${name} ${problem}`;
  return site ? errorAt(site, message) : new ArgumentError(message);
}

function bind(block: readonly Instruction[], values: Binding, isCertain = true): Instruction[] {
  return block.flatMap((given): Instruction | Instruction[] => {
    const step = mapExpressions(given, (expression) => substitute(expression, values));
    if (step.kind === 'if' && step.condition.kind === 'constant') {
      return bind(isTrue(step.condition.value) ? step.body : step.otherwise, values, isCertain);
    }
    if (step.kind !== 'computed-gate')
      return mapBlocks(step, (inner) => bind(inner, values, false));
    const { params } = step;
    if (!params.every((param) => param.kind === 'constant')) return step;
    const angles = params.map(({ value }) => Number(value));
    // A bad angle on a path that no shot may take is left for the shot that takes it.
    if (angles.every(Number.isFinite)) return withAngles(step, angles);
    if (!isCertain) return step;
    const names = new Set(
      parametersOf(expressionsOf(given)[angles.findIndex((angle) => !Number.isFinite(angle))]),
    );
    return withAngles(
      step,
      angles,
      Array.from(names, (name) => `${name} is ${values.get(name)}`).join(' and '),
    );
  });
}
