// Untyped operations on values: worked out now if they can be, and left to the shots if not.

import type { Expression } from '../../../circuit/classical/expression.js';
import { OperatorFault, applyOperator } from '../../../circuit/classical/operators.js';
import type { Operator, Scalar } from '../../../circuit/classical/operators.js';
import { howToGive } from '../../../circuit/parameters/binding.js';
import type { Context } from '../context.js';
import { constantOf, describeType, hasBits, isIntegral, known } from './value.js';
import type { Type, Value } from './value.js';

/** A longer expression goes into a variable, so that none is deep or grows by being shared. */
const MAX_TERMS = 200;
const WORD = 1n << 64n;

/** Applies an operator whose result has `type`. An error points at `offset`. */
export function compute(
  context: Context,
  type: Type,
  operator: Operator,
  operands: readonly Value[],
  offset: number,
): Value {
  const values = operands.map(constantOf);
  if (!values.includes(undefined)) {
    return known(type, fold(context, operator, values as Scalar[], offset) ?? zeroOf(type));
  }
  context.budget.keep(2 + (operands.length >> 1));
  const value: Value = {
    type,
    expression: {
      kind: 'operation',
      operator,
      operands: operands.map(({ expression }) => expression),
      site: context.sources.site(offset),
    },
    terms: operands.reduce((sum, { terms }) => sum + terms, 1),
    isVolatile: operands.some(({ isVolatile }) => isVolatile),
  };
  return value.terms > MAX_TERMS ? context.builder.store(value) : value;
}

function fold(
  context: Context,
  operator: Operator,
  values: readonly Scalar[],
  offset: number,
): Scalar | undefined {
  try {
    const result = applyOperator(operator, values);
    for (const value of values) chargeWidth(context, value);
    chargeWidth(context, result);
    return result;
  } catch (error) {
    if (!(error instanceof OperatorFault)) throw error;
    if (error.isLimit) throw context.sources.limitError(offset, error.message);
    context.fault(offset, error.message);
    return undefined;
  }
}

/** A wide integer takes time and memory in proportion. */
function chargeWidth(context: Context, value: Scalar): void {
  if (typeof value === 'number' || (value <= WORD && value >= -WORD)) return;
  context.budget.step(value.toString(16).length >> 2);
}

export function zeroOf(type: Type): Scalar {
  return hasBits(type) ? 0n : 0;
}

/** The value in a form that later assignments do not change. */
export function frozen(context: Context, value: Value): Value {
  if (!value.isVolatile && !value.cells && !value.imaginary) return value;
  const part = value.isVolatile ? context.builder.store(value) : value;
  return {
    ...part,
    cells: undefined,
    imaginary: value.imaginary && frozen(context, value.imaginary),
  };
}

/** Checks that a value can be used as an integer. `what` names its use, such as "an index". */
export function requireInteger(
  context: Context,
  value: Value,
  offset: number,
  what: string,
): Value {
  if (isIntegral(value.type)) return value;
  const type = describeType(value.type);
  throw context.sources.error(
    offset,
    `${what} must be a whole number, and this is of type ${type}`,
  );
}

/** An integer that decides the circuit's structure, and so must be known while reading. */
export function knownInteger(context: Context, value: Value, offset: number, what: string): bigint {
  const result = constantOf(requireInteger(context, value, offset, what));
  if (result === undefined) throw notKnown(context, [value.expression], offset, what);
  return BigInt(result);
}

/** The error for expressions that are not all constant where they have to be. */
export function notKnown(
  context: Context,
  expressions: readonly Expression[],
  offset: number,
  what: string,
): Error {
  const input = findInput(expressions);
  return context.sources.error(
    offset,
    `${what} must be known when the program is read, and this depends on ` +
      (input === undefined
        ? 'a value that is known only as it runs; use constants'
        : `the input ${input}; ${howToGive(input)}, and ask for no gradient`),
  );
}

function findInput(expressions: readonly Expression[]): string | undefined {
  for (const expression of expressions) {
    if (expression.kind === 'parameter') return expression.name;
    const input = expression.kind === 'operation' ? findInput(expression.operands) : undefined;
    if (input !== undefined) return input;
  }
  return undefined;
}
