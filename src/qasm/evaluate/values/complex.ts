// Complex numbers, as pairs of real values.

import type { Operator } from '../../../circuit/classical/operators.js';
import type { BinaryOperator } from '../../syntax/tree.js';
import type { Context } from '../context.js';
import { convert } from './casts.js';
import { compute } from './compute.js';
import { BOOL, FLOAT, known, retyped, type Type, type Value } from './value.js';

const COMPLEX: Type = { kind: 'complex' };
const ZERO = known(FLOAT, 0);

export function complexOf(real: Value, imaginary: Value): Value {
  return { ...retyped(COMPLEX, real), imaginary };
}

/** The real and imaginary parts of any number. */
export function partsOf(context: Context, value: Value, offset: number): [Value, Value] {
  const complex = convert(context, value, COMPLEX, offset);
  return [retyped(FLOAT, complex), complex.imaginary ?? ZERO];
}

/** The result, or nothing if complex numbers lack the operator. */
export function complexBinary(
  context: Context,
  operator: BinaryOperator,
  left: Value,
  right: Value,
  offset: number,
): Value | undefined {
  const real = realOperations(context, offset);
  const [a, b] = partsOf(context, left, offset);
  const [c, d] = partsOf(context, right, offset);
  const product = (re: Value, im: Value) =>
    complexOf(
      real('-', real('*', re, c), real('*', im, d)),
      real('+', real('*', re, d), real('*', im, c)),
    );
  switch (operator) {
    case '+':
    case '-':
      return complexOf(real(operator, a, c), real(operator, b, d));
    case '*':
      return product(a, b);
    case '/': {
      const norm = real('+', real('*', c, c), real('*', d, d));
      return complexOf(
        real('/', real('+', real('*', a, c), real('*', b, d)), norm),
        real('/', real('-', real('*', b, c), real('*', a, d)), norm),
      );
    }
    case '**': {
      const modulus = real('sqrt', real('+', real('*', a, a), real('*', b, b)));
      // A floor under the modulus gives zero a logarithm, and so powers.
      const logarithm = real('log', real('+', modulus, known(FLOAT, Number.MIN_VALUE)));
      return complexExp(context, product(logarithm, real('arctan2', b, a)), offset);
    }
    case '==':
    case '!=': {
      const tests = [real(operator, a, c), real(operator, b, d)];
      return compute(context, BOOL, operator === '==' ? '&&' : '||', tests, offset);
    }
    default:
      return undefined;
  }
}

export function complexExp(context: Context, value: Value, offset: number): Value {
  const real = realOperations(context, offset);
  const [re, im] = partsOf(context, value, offset);
  const modulus = real('exp', re);
  return complexOf(real('*', modulus, real('cos', im)), real('*', modulus, real('sin', im)));
}

function realOperations(context: Context, offset: number) {
  return (operator: Operator, ...operands: Value[]) =>
    compute(context, FLOAT, operator, operands, offset);
}
