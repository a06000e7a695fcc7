// The built-in constants and functions.

import { NAMED_REALS, type Operator } from '../../../circuit/classical/operators.js';
import { plural } from '../../../wording.js';
import type { FunctionCall } from '../../syntax/tree.js';
import type { Context } from '../context.js';
import { binary, unary } from './arithmetic.js';
import { MACHINE_WIDTH, convert, wrap } from './casts.js';
import { complexExp, complexOf, partsOf } from './complex.js';
import { compute, requireInteger } from './compute.js';
import { FLOAT, INT, hasBits, integer, isIntegral, known, retyped, type Value } from './value.js';

export const CONSTANTS: ReadonlyMap<string, Value> = new Map(
  Array.from(NAMED_REALS, ([name, value]) => [name, known(FLOAT, value)]),
);

interface BuiltIn {
  readonly operands: number;
  readonly apply: (context: Context, values: readonly Value[], offset: number) => Value;
}

function real(operator: Operator): BuiltIn {
  return {
    operands: 1,
    apply(context, [value], offset) {
      if (value.type.kind === 'complex') {
        if (operator === 'exp') return complexExp(context, value, offset);
        if (operator === 'sqrt') return binary(context, '**', value, known(FLOAT, 0.5), offset);
      }
      return compute(context, FLOAT, operator, [convert(context, value, FLOAT, offset)], offset);
    },
  };
}

function infix(operator: '%' | '**'): BuiltIn {
  return {
    operands: 2,
    apply: (context, [left, right], offset) => binary(context, operator, left, right, offset),
  };
}

function part(position: 0 | 1): BuiltIn {
  return {
    operands: 1,
    apply: (context, [value], offset) => partsOf(context, value, offset)[position],
  };
}

/** The bits of a value, as an unsigned integer that has a width. */
function patternOf(context: Context, value: Value, offset: number): Value {
  if (!hasBits(value.type)) requireInteger(context, value, offset, 'a value whose bits are used');
  return wrap(context, value, { kind: 'uint', width: value.type.width ?? MACHINE_WIDTH }, offset);
}

function rotation(sign: '+' | '-'): BuiltIn {
  return {
    operands: 2,
    apply(context, [value, by], offset) {
      const pattern = patternOf(context, value, offset);
      const distance = retyped(INT, requireInteger(context, by, offset, 'a distance'));
      const operands = [
        pattern,
        unary(context, sign, distance, offset),
        integer(pattern.type.width ?? 0),
      ];
      const rotated = compute(context, pattern.type, 'rotl', operands, offset);
      return value.type.width === undefined ? rotated : wrap(context, rotated, value.type, offset);
    },
  };
}

/** Qiskit writes these three for a parameter, though the language lacks them. */
const SIGN: BuiltIn = {
  operands: 1,
  apply(context, [value], offset) {
    const number = isIntegral(value.type) ? value : convert(context, value, FLOAT, offset);
    const [above, below] = (['>', '<'] as const).map((test) =>
      compute(context, INT, test, [number, integer(0)], offset),
    );
    const sign = compute(context, INT, '-', [above, below], offset);
    return isIntegral(value.type) ? sign : convert(context, sign, FLOAT, offset);
  },
};

const ABS: BuiltIn = {
  operands: 1,
  apply(context, [value], offset) {
    if (value.type.kind === 'complex') {
      const square = binary(context, '*', value, CONJ.apply(context, [value], offset), offset);
      return compute(context, FLOAT, 'sqrt', [partsOf(context, square, offset)[0]], offset);
    }
    return binary(context, '*', value, SIGN.apply(context, [value], offset), offset);
  },
};

const CONJ: BuiltIn = {
  operands: 1,
  apply(context, [value], offset) {
    if (value.type.kind !== 'complex') return value;
    const [re, im] = partsOf(context, value, offset);
    return complexOf(re, unary(context, '-', im, offset));
  },
};

const FUNCTIONS: ReadonlyMap<string, BuiltIn> = new Map<string, BuiltIn>([
  ...(
    [
      'sin',
      'cos',
      'tan',
      'arcsin',
      'arccos',
      'arctan',
      'exp',
      'log',
      'sqrt',
      'floor',
      'ceiling',
    ] as const
  ).map((name) => [name, real(name)] as const),
  ['asin', real('arcsin')],
  ['acos', real('arccos')],
  ['atan', real('arctan')],
  ['ln', real('log')],
  ['abs', ABS],
  ['sign', SIGN],
  ['conj', CONJ],
  ['mod', infix('%')],
  ['pow', infix('**')],
  ['real', part(0)],
  ['imag', part(1)],
  ['rotl', rotation('+')],
  ['rotr', rotation('-')],
  [
    'popcount',
    {
      operands: 1,
      apply: (context, [value], offset) =>
        compute(context, INT, 'popcount', [patternOf(context, value, offset)], offset),
    },
  ],
]);

/** The built-in function that a call names, once it has the right number of arguments. */
export function findFunction(context: Context, { name, operands, offset }: FunctionCall): BuiltIn {
  const found = FUNCTIONS.get(name);
  if (found === undefined) {
    const remedy =
      name === 'range'
        ? 'a range is written [first:last], with both ends included'
        : `the built-in ones are ${[...FUNCTIONS.keys(), 'sizeof'].join(', ')}`;
    throw context.sources.error(offset, `${name} is not a function; ${remedy}`);
  }
  checkArguments(context, name, found.operands, operands.length, offset);
  return found;
}

export function checkArguments(
  context: Context,
  name: string,
  wanted: number,
  given: number,
  offset: number,
): void {
  if (given === wanted) return;
  const problem = `${name} takes ${plural(wanted, 'argument')} and is given ${given}`;
  throw context.sources.error(offset, problem);
}
