// Classical expressions: what a circuit works out from its bits, variables and parameters.

import { errorAt, limitErrorAt, type Site } from '../site.js';
import { OperatorFault, applyOperator, isTrue, type Operator, type Scalar } from './operators.js';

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

export interface Application {
  readonly kind: 'operation';
  readonly operator: Operator;
  readonly operands: readonly Expression[];
  /** Where an error is reported. Every operation that can fail has one. */
  readonly site?: Site;
}

export type Expression = Constant | ParameterUse | Bits | Variable | Application;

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

export type Leaf = Bits | Variable | ParameterUse;

/** The bits, variables and parameters of an expression, from left to right and with repeats. */
export function leavesOf(expression: Expression): Leaf[] {
  if (expression.kind === 'operation') return expression.operands.flatMap(leavesOf);
  return expression.kind === 'constant' ? [] : [expression];
}

/** The expression with `map` applied to its leaves, and worked out as far as it can be. */
export function mapLeaves(expression: Expression, map: (leaf: Leaf) => Expression): Expression {
  if (expression.kind === 'constant') return expression;
  if (expression.kind !== 'operation') return map(expression);
  const { operator, site } = expression;
  const operands = expression.operands.map((operand) => mapLeaves(operand, map));
  if (operator === '&&' || operator === '||') {
    // One operand may decide it, and then the others are not read.
    const decisive = operator === '||';
    const decides = (each: Expression) =>
      each.kind === 'constant' && isTrue(each.value) === decisive;
    if (operands.some(decides)) return constant(decisive ? 1n : 0n);
  }
  return operation(operator, operands, site);
}

/** The expression with values in place of its parameters. */
export function substitute(
  expression: Expression,
  values: ReadonlyMap<string, Scalar>,
): Expression {
  return mapLeaves(expression, (leaf) => {
    const value = leaf.kind === 'parameter' ? values.get(leaf.name) : undefined;
    return value === undefined ? leaf : constant(value);
  });
}
