// The meaning of expressions. In OpenQASM 2 every number is real, so 1/2 is 0.5.

import type { Source } from './source.js';
import type { BinaryOperator, Expression } from './syntax.js';

/** An expression whose names are resolved: a function of the angles of the enclosing gate. */
export type Formula = (angles: readonly number[]) => number;

const FUNCTIONS: ReadonlyMap<string, (argument: number) => number> = new Map([
  ['sin', Math.sin],
  ['cos', Math.cos],
  ['tan', Math.tan],
  ['asin', Math.asin],
  ['acos', Math.acos],
  ['atan', Math.atan],
  ['exp', Math.exp],
  ['ln', Math.log],
  ['sqrt', Math.sqrt],
]);

const OPERATORS: Readonly<Record<BinaryOperator, (left: number, right: number) => number>> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  '/': (left, right) => left / right,
  '^': (left, right) => left ** right,
};

/** Resolves the names in an expression. `parameters` gives the position of each angle in scope. */
export function compileFormula(
  expression: Expression,
  parameters: ReadonlyMap<string, number>,
  source: Source,
): Formula {
  switch (expression.kind) {
    case 'number': {
      const { value } = expression;
      return () => value;
    }
    case 'name': {
      const position = parameters.get(expression.name);
      if (position !== undefined) return (angles) => angles[position];
      if (expression.name === 'pi') return () => Math.PI;
      throw source.error(
        expression.offset,
        `${expression.name} is not defined; an angle may use numbers, pi, and the parameters ` +
          'of the gate that it is in',
      );
    }
    case 'function': {
      const apply = FUNCTIONS.get(expression.name);
      if (apply === undefined) {
        throw source.error(
          expression.offset,
          `${expression.name} is not a function; there are ${[...FUNCTIONS.keys()].join(', ')}`,
        );
      }
      const argument = compileFormula(expression.argument, parameters, source);
      return (angles) => apply(argument(angles));
    }
    case 'unary': {
      const operand = compileFormula(expression.operand, parameters, source);
      return expression.operator === '-' ? (angles) => -operand(angles) : operand;
    }
    case 'chain': {
      const first = compileFormula(expression.first, parameters, source);
      const links = expression.links.map(({ operator, operand }) => ({
        apply: OPERATORS[operator],
        operand: compileFormula(operand, parameters, source),
      }));
      return (angles) => {
        let value = first(angles);
        for (const { apply, operand } of links) value = apply(value, operand(angles));
        return value;
      };
    }
  }
}

/** The number of nodes in an expression, which is what working it out costs. */
export function countTerms(expression: Expression): number {
  switch (expression.kind) {
    case 'number':
    case 'name':
      return 1;
    case 'function':
      return 1 + countTerms(expression.argument);
    case 'unary':
      return 1 + countTerms(expression.operand);
    case 'chain':
      return expression.links.reduce(
        (sum, { operand }) => sum + countTerms(operand),
        1 + countTerms(expression.first),
      );
  }
}
