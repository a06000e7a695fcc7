// Conversions between classical types. They are the same whether written or implied.

import type { Operator } from '../../../circuit/classical/operators.js';
import type { Context } from '../context.js';
import { compute } from './compute.js';
import {
  BOOL,
  FLOAT,
  INT,
  constantOf,
  describeType,
  integer,
  isIntegral,
  known,
  retyped,
} from './value.js';
import type { Type, Value } from './value.js';

/** The width at which a negative `uint` wraps, and of an integer's bits, where none is given. */
export const MACHINE_WIDTH = 64;

export function convert(context: Context, value: Value, to: Type, offset: number): Value {
  const from = value.type;
  if (to.kind === 'complex') {
    const part: Type = { kind: 'float', width: to.width };
    const real = from.kind === 'complex' ? retyped(FLOAT, value) : value;
    const imaginary = convert(context, value.imaginary ?? known(FLOAT, 0), part, offset);
    return { ...retyped(to, convert(context, real, part, offset)), imaginary };
  }
  if (from.kind === to.kind && from.width === to.width) return value;
  if (from.kind === 'complex' || from.kind === 'duration' || to.kind === 'duration') {
    const remedy =
      from.kind === 'complex' ? 'use real() or imag()' : 'a duration has a unit, such as ns';
    throw cannotConvert(context, from, to, offset, remedy);
  }
  switch (to.kind) {
    case 'bool':
      if (from.kind === 'bit' && from.width === 1) return retyped(to, value);
      return compute(context, to, '!=', [value, integer(0)], offset);
    case 'float': {
      const real = toReal(context, value, offset);
      const isSingle = to.width !== undefined && to.width <= 32;
      return isSingle ? compute(context, to, 'float32', [real], offset) : retyped(to, real);
    }
    case 'angle':
      return toAngle(context, value, to, offset);
    default:
      if (isIntegral(from)) return wrap(context, value, to, offset);
      if (from.kind === 'float' && to.kind !== 'bit') {
        return wrap(context, compute(context, INT, 'truncate', [value], offset), to, offset);
      }
      if (from.kind === 'angle' && to.kind === 'bit') {
        const pattern = toAngle(context, value, { kind: 'angle', width: to.width }, offset);
        return retyped(to, pattern);
      }
      throw cannotConvert(
        context,
        from,
        to,
        offset,
        `cast it to ${from.kind === 'float' ? 'int' : 'bit'} first`,
      );
  }
}

export function toTruth(context: Context, value: Value, offset: number): Value {
  return convert(context, value, BOOL, offset);
}

/** Warns of a remainder that was lost on the way to a value whose fraction would have mattered. */
export function warnOfTruncation(context: Context, { truncatedAt }: Value): void {
  if (truncatedAt === undefined) return;
  context.sources.warn(
    truncatedAt,
    'this division of integers drops its remainder, as 1/2 is 0 in OpenQASM 3; ' +
      'for a fraction, write one side as a float, as in 1.0/2',
  );
}

/** An integer brought into the range of a type that has bits. */
export function wrap(context: Context, value: Value, to: Type, offset: number): Value {
  const { kind, width = kind === 'bool' ? 1 : Infinity } = value.type;
  const isSigned = kind === 'int';
  if (to.width === undefined) {
    if (to.kind === 'int' || !isSigned) return retyped(to, value);
    // Only a negative value wraps, so that one wider than a machine word is kept.
    const isNegative = compute(context, INT, '<', [value, integer(0)], offset);
    const wrapped = compute(context, to, 'unsigned', [value, integer(MACHINE_WIDTH)], offset);
    return compute(context, to, 'select', [isNegative, value, wrapped], offset);
  }
  const toSigned = to.kind === 'int';
  if (isSigned === toSigned ? width <= to.width : toSigned && width < to.width) {
    return retyped(to, value);
  }
  return compute(context, to, toSigned ? 'signed' : 'unsigned', [value, integer(to.width)], offset);
}

function toReal(context: Context, value: Value, offset: number): Value {
  const { kind, width } = value.type;
  if (kind === 'angle' && width !== undefined) {
    return compute(context, FLOAT, '*', [value, known(FLOAT, (2 * Math.PI) / 2 ** width)], offset);
  }
  warnOfTruncation(context, value);
  if (!isIntegral(value.type)) return value;
  const constant = constantOf(value);
  if (constant !== undefined) return known(FLOAT, Number(constant));
  return compute(context, FLOAT, 'real', [value], offset);
}

function toAngle(context: Context, value: Value, to: Type, offset: number): Value {
  const from = value.type;
  if (from.kind === 'bit' && (from.width ?? 1) === (to.width ?? from.width)) {
    return convert(context, retyped({ kind: 'angle', width: from.width }, value), to, offset);
  }
  if (from.kind === 'angle' && from.width !== undefined && from.width <= (to.width ?? 0)) {
    return compute(context, to, '<<', [value, integer((to.width ?? 0) - from.width)], offset);
  }
  const calculate = (type: Type, operator: Operator, ...operands: Value[]) =>
    compute(context, type, operator, operands, offset);
  if (to.width === undefined) return calculate(to, 'withinTurn', toReal(context, value, offset));
  // Both ways round to the nearest step, and a tie to the even one.
  if (from.kind === 'angle' && from.width !== undefined) {
    const dropped = integer(from.width - to.width);
    const isOdd = calculate(INT, '&', calculate(INT, '>>', value, dropped), integer(1));
    const underHalf = integer((1n << BigInt(from.width - to.width - 1)) - 1n);
    const raised = calculate(INT, '+', calculate(INT, '+', value, underHalf), isOdd);
    return wrap(context, calculate(INT, '>>', raised, dropped), to, offset);
  }
  const turn = known(FLOAT, 2 * Math.PI);
  const turns = calculate(
    FLOAT,
    '/',
    calculate(FLOAT, '%', toReal(context, value, offset), turn),
    turn,
  );
  const steps = calculate(
    FLOAT,
    'nearest',
    calculate(FLOAT, '*', turns, known(FLOAT, 2 ** to.width)),
  );
  return wrap(context, calculate(INT, 'truncate', steps), to, offset);
}

function cannotConvert(
  context: Context,
  from: Type,
  to: Type,
  offset: number,
  remedy: string,
): Error {
  return context.sources.error(
    offset,
    `this is of type ${describeType(from)}, and ${describeType(to)} is needed; ${remedy}`,
  );
}
