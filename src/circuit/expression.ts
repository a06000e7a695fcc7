// Classical expressions: what a circuit works out from its bits, variables and parameters.

import { applyOperator, isTrue, OperatorFault, type Operator, type Scalar } from './operators.js';
import { errorAt, limitErrorAt, type Site } from './site.js';

/** A run of the circuit's bits, as an unsigned integer with bit `first` least significant. */
export interface Bits {
  readonly kind: 'bits';
  readonly first: number;
  readonly size: number;
}

/** A value that a shot keeps, and that is in no key. It is assigned before it is read. */
export interface Variable {
  readonly kind: 'variable';
  readonly index: number;
}

export interface Constant {
  readonly kind: 'constant';
  readonly value: Scalar;
}

/** A value that is given before the circuit runs. */
export interface ParameterUse {
  readonly kind: 'parameter';
  readonly name: string;
}

export interface Operation {
  readonly kind: 'operation';
  readonly operator: Operator;
  readonly operands: readonly Expression[];
  /** Where an error is reported. Every operation that can fail has one. */
  readonly site?: Site;
}

export type Expression = Constant | ParameterUse | Bits | Variable | Operation;

export function constant(value: Scalar): Constant {
  return { kind: 'constant', value };
}

/** An operation, or its result if the operands are constant and it does not fail on them. */
export function operation(
  operator: Operator,
  operands: readonly Expression[],
  site?: Site,
): Expression {
  if (operands.every((operand) => operand.kind === 'constant')) {
    try {
      const values = operands.map(({ value }) => value);
      return constant(applyOperator(operator, values));
    } catch (error) {
      // It may be on a path that no shot takes.
      if (!(error instanceof OperatorFault)) throw error;
    }
  }
  return { kind: 'operation', operator, operands, ...(site && { site }) };
}

/** The value of an expression. `read` is asked only for what the result depends on. */
export function evaluate(
  expression: Expression,
  read: (leaf: Bits | Variable | ParameterUse) => Scalar,
): Scalar {
  if (expression.kind === 'constant') return expression.value;
  if (expression.kind !== 'operation') return read(expression);
  const { operator, operands, site } = expression;
  if (operator === '&&') return operands.every((each) => isTrue(evaluate(each, read))) ? 1n : 0n;
  if (operator === '||') return operands.some((each) => isTrue(evaluate(each, read))) ? 1n : 0n;
  if (operator === 'select') {
    return evaluate(operands[Number(evaluate(operands[0], read)) + 1], read);
  }
  const values = operands.map((operand) => evaluate(operand, read));
  try {
    return applyOperator(operator, values);
  } catch (error) {
    if (!(error instanceof OperatorFault) || site === undefined) throw error;
    throw (error.isLimit ? limitErrorAt : errorAt)(site, error.message);
  }
}

/** The expression with values in place of its parameters, and worked out as far as it can be. */
export function substitute(
  expression: Expression,
  values: ReadonlyMap<string, Scalar>,
): Expression {
  if (expression.kind === 'parameter') {
    const value = values.get(expression.name);
    return value === undefined ? expression : constant(value);
  }
  if (expression.kind !== 'operation') return expression;
  const operands = expression.operands.map((operand) => substitute(operand, values));
  return operation(expression.operator, operands, expression.site);
}
