// The operators of OpenQASM: which types they take, and which they give.

import type { Operator } from '../../../circuit/classical/operators.js';
import type { BinaryOperator, UnaryOperator } from '../../syntax/tree.js';
import type { Context } from '../context.js';
import { convert, toTruth, warnOfTruncation, wrap } from './casts.js';
import { complexBinary } from './complex.js';
import { compute } from './compute.js';
import { durationOf, inNanoseconds, partsOfDuration } from './durations.js';
import {
  BOOL,
  FLOAT,
  INT,
  constantOf,
  describeType,
  hasBits,
  isIntegral,
  known,
  retyped,
} from './value.js';
import type { Type, Value } from './value.js';

const COMPARISONS: ReadonlySet<string> = new Set(['==', '!=', '<', '<=', '>', '>=']);
const BITWISE: ReadonlySet<string> = new Set(['&', '|', '^', '<<', '>>']);

export function unary(
  context: Context,
  operator: UnaryOperator,
  operand: Value,
  offset: number,
): Value {
  const value = promoted(context, operand);
  const { type } = value;
  if (operator === '+') return value;
  if (operator === '!' || (operator === '~' && type.kind === 'bool')) {
    return compute(context, BOOL, '!', [toTruth(context, value, offset)], offset);
  }
  if (operator === '~') {
    if (!hasBits(type)) throw wrongTypes(context, operator, [type], offset);
    return exact(context, type, '~', [value], offset);
  }
  if (type.kind === 'complex' || type.kind === 'duration')
    return binary(context, '*', known(FLOAT, -1), value, offset);
  if (!hasBits(type)) {
    const negated = compute(
      context,
      type.kind === 'angle' ? FLOAT : type,
      'negate',
      [value],
      offset,
    );
    return convert(context, negated, type, offset);
  }
  const keepsType = type.kind === 'angle' || (type.kind !== 'bit' && !isPromoted(type));
  const negated = exact(context, keepsType ? type : INT, 'negate', [value], offset);
  return value.truncatedAt === undefined ? negated : { ...negated, truncatedAt: value.truncatedAt };
}

/** Any operator but `&&` and `||`, whose right side may not be worked out. */
export function binary(
  context: Context,
  operator: BinaryOperator,
  leftOperand: Value,
  rightOperand: Value,
  offset: number,
): Value {
  const left = promoted(context, leftOperand);
  const right = promoted(context, rightOperand);
  const has = (kind: Type['kind']) => left.type.kind === kind || right.type.kind === kind;
  let result: Value | undefined;
  if (BITWISE.has(operator)) result = bitwise(context, operator, left, right, offset);
  else if (has('complex')) result = complexBinary(context, operator, left, right, offset);
  else if (has('duration')) result = onDurations(context, operator, left, right, offset);
  else if (has('angle')) result = onAngles(context, operator, left, right, offset);
  else if (has('float')) result = onReals(context, operator, left, right, offset);
  else result = onIntegers(context, operator, left, right, offset);
  if (result === undefined) throw wrongTypes(context, operator, [left.type, right.type], offset);
  return result;
}

/** In version 2 a register is a plain integer, which wraps only when it is assigned. */
function promoted(context: Context, value: Value): Value {
  return context.version === 2 && value.type.kind === 'bit' ? retyped(INT, value) : value;
}

/** An operation on integers, wrapped to `type`. */
function exact(
  context: Context,
  type: Type,
  operator: Operator,
  operands: Value[],
  offset: number,
): Value {
  return wrap(context, compute(context, INT, operator, operands, offset), type, offset);
}

/** As in C, arithmetic on an integer narrower than 32 bits is that of an `int`, which here is exact. */
function isPromoted({ width = 0 }: Type): boolean {
  return width < 32;
}

/** Two integers with widths give the wider, or the unsigned one. Any other two give an `int`. */
function commonInteger(left: Type, right: Type): Type {
  if (left.width === undefined || right.width === undefined) return INT;
  if (left.width !== right.width) return left.width > right.width ? left : right;
  return left.kind === 'int' ? right : left;
}

function bitwise(
  context: Context,
  operator: BinaryOperator,
  left: Value,
  right: Value,
  offset: number,
): Value | undefined {
  if (!hasBits(left.type) || !hasBits(right.type)) return undefined;
  const operands = [left, right];
  if (operator === '<<' || operator === '>>') {
    return exact(context, left.type.kind === 'bool' ? INT : left.type, operator, operands, offset);
  }
  if (left.type.kind === 'bool' && right.type.kind === 'bool') {
    return compute(context, BOOL, operator, operands, offset);
  }
  const type = commonInteger(typeBeside(left, right.type), typeBeside(right, left.type));
  return exact(context, type, operator, operands, offset);
}

/** A mask without a width takes the type of what it masks, if it fits. */
function typeBeside(value: Value, other: Type): Type {
  if (value.type.width !== undefined || other.width === undefined) return value.type;
  const mask = value.type.kind === 'bool' ? 1n : constantOf(value);
  const fit = other.kind === 'int' ? 'asIntN' : 'asUintN';
  return typeof mask === 'bigint' && BigInt[fit](other.width, mask) === mask ? other : value.type;
}

function onIntegers(
  context: Context,
  operator: BinaryOperator,
  left: Value,
  right: Value,
  offset: number,
): Value {
  const [first, second] = [constantOf(left), constantOf(right)];
  if (COMPARISONS.has(operator)) {
    const { kind, width } = left.type;
    if (
      kind === 'int' &&
      width &&
      typeof second === 'bigint' &&
      second >> BigInt(width - 1) === 1n
    ) {
      context.sources.warn(
        offset,
        `int[${width}] has a sign, so it never reaches ${second}; for a count, use uint[${width}]`,
      );
    }
    return compute(context, BOOL, operator, [left, right], offset);
  }
  if (operator === '**' && second !== undefined && second < 0) {
    return onReals(context, operator, left, right, offset);
  }
  const hasRegister = left.type.kind === 'bit' || right.type.kind === 'bit';
  const common = commonInteger(left.type, right.type);
  const type = hasRegister || isPromoted(common) ? INT : common;
  const result = exact(context, type, operator, [left, right], offset);
  const dropsRemainder =
    operator === '/' && first !== undefined && second && BigInt(first) % BigInt(second) !== 0n;
  const truncatedAt = dropsRemainder ? offset : (left.truncatedAt ?? right.truncatedAt);
  return truncatedAt === undefined ? result : { ...result, truncatedAt };
}

function onReals(
  context: Context,
  operator: BinaryOperator,
  left: Value,
  right: Value,
  offset: number,
): Value {
  const operands = [convert(context, left, FLOAT, offset), convert(context, right, FLOAT, offset)];
  return compute(context, COMPARISONS.has(operator) ? BOOL : FLOAT, operator, operands, offset);
}

/** Sums, comparisons and whole multiples stay on the circle. Anything else is in radians. */
function onAngles(
  context: Context,
  operator: BinaryOperator,
  left: Value,
  right: Value,
  offset: number,
): Value {
  const widths = [left, right]
    .filter(({ type }) => type.kind === 'angle')
    .map(({ type }) => type.width ?? Infinity);
  const width = Math.max(...widths);
  const type: Type = { kind: 'angle', width: width === Infinity ? undefined : width };
  const asAngle = (value: Value) => convert(context, value, type, offset);
  const onCircle = (operands: Value[]) =>
    type.width === undefined
      ? asAngle(compute(context, FLOAT, operator, operands, offset))
      : exact(context, type, operator, operands, offset);

  if (COMPARISONS.has(operator)) {
    return compute(context, BOOL, operator, [asAngle(left), asAngle(right)], offset);
  }
  if (operator === '+' || operator === '-') return onCircle([asAngle(left), asAngle(right)]);
  const isMultiple = operator === '*' && isIntegral(left.type);
  if (isMultiple || ((operator === '*' || operator === '/') && isIntegral(right.type))) {
    warnOfTruncation(context, isMultiple ? left : right);
    return onCircle([left, right]);
  }
  if (operator === '/' && widths.length === 2 && type.width !== undefined) {
    return compute(context, { kind: 'uint', width }, '/', [asAngle(left), asAngle(right)], offset);
  }
  return onReals(context, operator, left, right, offset);
}

function onDurations(
  context: Context,
  operator: BinaryOperator,
  left: Value,
  right: Value,
  offset: number,
): Value | undefined {
  const areBoth = left.type.kind === right.type.kind;
  const isAllowed = areBoth
    ? COMPARISONS.has(operator) || ['+', '-', '/'].includes(operator)
    : operator === '*' || (operator === '/' && left.type.kind === 'duration');
  if (!isAllowed) return undefined;
  if (COMPARISONS.has(operator) || (areBoth && operator === '/')) {
    const [first, second] = [left, right].map((value) => inNanoseconds(context, value, offset));
    return onReals(context, operator, first, second, offset);
  }
  const [first, second] = [left, right].map((value) =>
    value.type.kind === 'duration' ? partsOfDuration(value) : [value, value],
  );
  // A part that is 0 stays a constant, so that a delay in ns never seems to need a dt.
  const part = (at: number) =>
    !areBoth && constantOf((left.type.kind === 'duration' ? first : second)[at]) === 0
      ? known(FLOAT, 0)
      : onReals(context, operator, first[at], second[at], offset);
  return durationOf(part(0), part(1));
}

function wrongTypes(context: Context, operator: string, types: Type[], offset: number): Error {
  const remedy = operator === '^' ? '^ is exclusive or, and a power is written **' : 'add a cast';
  return context.sources.error(
    offset,
    `${operator} does not take ${types.map(describeType).join(' and ')}; ${remedy}`,
  );
}
