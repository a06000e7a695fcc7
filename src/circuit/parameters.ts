// Giving values to a circuit's parameters.

import { ArgumentError } from '../errors.js';
import { isRecord } from '../options.js';
import { describeValue } from '../wording.js';
import { assembleCircuit, declaredParameters, type Circuit } from './circuit.js';
import { withAngles } from './computed-gate.js';
import { substitute } from './expression.js';
import type { Instruction, Parameter } from './instruction.js';
import { isTrue, type Scalar } from './operators.js';
import { errorAt } from './site.js';

/** Values by name. An integer past 2^53 is a bigint. */
export type ParameterValues = Readonly<Record<string, number | bigint | boolean>>;

/**
 * The circuit with a value in place of every parameter. One that has no parameters is returned as
 * it is. A missing, unknown or unfit value is an error.
 */
export function bindParameters(circuit: Circuit, values: ParameterValues = {}): Circuit {
  const parameters = declaredParameters(circuit);
  checkParameterNames(values, circuit.parameters);
  if (parameters.length === 0) return circuit;
  const scalars = new Map<string, Scalar>();
  for (const parameter of parameters) {
    if (!Object.hasOwn(values, parameter.name)) throw missingValue(parameter);
    scalars.set(parameter.name, readParameterValue(parameter, values[parameter.name]));
  }
  return assembleCircuit(circuit.qubits, circuit.registers, bind(circuit.instructions, scalars));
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
  const value = typeof given === 'boolean' ? Number(given) : given;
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
  return `give it one with --param ${name}=VALUE, or with the option params`;
}

function parameterError({ name, site }: Parameter, problem: string): Error {
  const message = `the parameter ${name} ${problem}`;
  return site ? errorAt(site, message) : new ArgumentError(message);
}

function bind(
  instructions: readonly Instruction[],
  values: ReadonlyMap<string, Scalar>,
  isCertain = true,
): Instruction[] {
  return instructions.flatMap((instruction): Instruction | Instruction[] => {
    switch (instruction.kind) {
      case 'computed-gate': {
        const params = instruction.params.map((param) => substitute(param, values));
        if (!params.every((param) => param.kind === 'constant')) return { ...instruction, params };
        const angles = params.map(({ value }) => Number(value));
        // A bad angle on a path that no shot may take is left for the shot that takes it.
        const isLeft = !isCertain && !angles.every(Number.isFinite);
        return isLeft ? { ...instruction, params } : withAngles(instruction, angles);
      }
      case 'assign':
        return { ...instruction, value: substitute(instruction.value, values) };
      case 'while': {
        const condition = substitute(instruction.condition, values);
        return { ...instruction, condition, body: bind(instruction.body, values, false) };
      }
      case 'if': {
        const { body, otherwise } = instruction;
        const condition = substitute(instruction.condition, values);
        if (condition.kind === 'constant') {
          return bind(isTrue(condition.value) ? body : otherwise, values, isCertain);
        }
        return {
          kind: 'if',
          condition,
          body: bind(body, values, false),
          otherwise: bind(otherwise, values, false),
        };
      }
      default:
        return instruction;
    }
  });
}
