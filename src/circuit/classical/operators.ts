// What the operators of classical expressions compute.

import { plural } from '../../wording.js';

/** A bigint is an integer of any width, or a truth value as 0 or 1. A number is a real. */
export type Scalar = bigint | number;

/** The constants that every expression may name. */
export const NAMED_REALS: ReadonlyMap<string, number> = new Map(
  Object.entries({
    pi: Math.PI,
    π: Math.PI,
    tau: 2 * Math.PI,
    τ: 2 * Math.PI,
    euler: Math.E,
    ℇ: Math.E,
  }),
);

/** The most bits of an integer, at any step of a calculation. */
export const MAX_INTEGER_BITS = 131_072;

/** An operator has no result for its operands. Whoever knows the place reports it. */
export class OperatorFault extends Error {
  constructor(
    message: string,
    readonly isLimit = false,
  ) {
    super(message);
  }
}

type Apply = (operands: readonly Scalar[]) => Scalar;

const TOO_LARGE = 1n << BigInt(MAX_INTEGER_BITS);
const TOO_SMALL = -TOO_LARGE;

function tooWide(): OperatorFault {
  const limit = plural(MAX_INTEGER_BITS, 'bit');
  return new OperatorFault(`this integer is too large; the limit is ${limit}`, true);
}

function bounded(value: bigint): bigint {
  if (value >= TOO_LARGE || value <= TOO_SMALL) throw tooWide();
  return value;
}

/** Integers give an integer. If either operand is real, both are taken as real. */
function arithmetic(
  onIntegers: (left: bigint, right: bigint) => bigint,
  onReals: (left: number, right: number) => number,
): Apply {
  return ([left, right]) =>
    typeof left === 'bigint' && typeof right === 'bigint'
      ? bounded(onIntegers(left, right))
      : onReals(Number(left), Number(right));
}

const integral =
  (apply: (...operands: bigint[]) => bigint): Apply =>
  (operands) =>
    apply(...(operands as bigint[]));

const real =
  (apply: (operand: number) => number): Apply =>
  ([operand]) =>
    apply(Number(operand));

function comparison(holds: (left: Scalar, right: Scalar) => boolean): Apply {
  return ([left, right]) => (holds(defined(left), defined(right)) ? 1n : 0n);
}

function defined(value: Scalar): Scalar {
  if (Number.isNaN(value)) throw new OperatorFault('a value here is not a number (NaN)');
  return value;
}

function divisor(value: bigint): bigint {
  if (value === 0n) throw new OperatorFault('this is a division by zero');
  return value;
}

function distance(value: bigint): bigint {
  if (value < 0n) throw new OperatorFault('a shift cannot be negative; shift the other way');
  return value;
}

function shiftLeft(value: bigint, by: bigint): bigint {
  if (distance(by) > MAX_INTEGER_BITS) throw tooWide();
  return bounded(value << by);
}

function integerPower(base: bigint, exponent: bigint): bigint {
  if (exponent < 0n) {
    throw new OperatorFault('an integer has no negative power; make the base a float');
  }
  if (base >= -1n && base <= 1n) return base ** (exponent > 2n ? 2n - (exponent & 1n) : exponent);
  const leastBits = (base < 0n ? -base : base).toString(2).length - 1;
  if (BigInt(leastBits) * exponent > MAX_INTEGER_BITS) throw tooWide();
  return base ** exponent;
}

function truncate([value]: readonly Scalar[]): bigint {
  if (typeof value === 'bigint') return value;
  if (!Number.isFinite(value)) throw new OperatorFault(`${value} cannot be made an integer`);
  return BigInt(Math.trunc(value));
}

function rotateLeft(value: bigint, by: bigint, width: bigint): bigint {
  const places = ((by % width) + width) % width;
  const bits = BigInt.asUintN(Number(width), value);
  return BigInt.asUintN(Number(width), bits << places) | (bits >> (width - places));
}

function position(index: bigint, size: bigint): bigint {
  if (index >= -size && index < size) return index < 0n ? index + size : index;
  throw new OperatorFault(`the index ${index} is out of range; it must be from 0 to ${size - 1n}`);
}

function withinTurn(radians: number): number {
  const rest = radians % (2 * Math.PI);
  return rest < 0 ? (rest + 2 * Math.PI) % (2 * Math.PI) : rest;
}

/** Whether a value counts as true: any but zero. */
export function isTrue(value: Scalar): boolean {
  return value !== 0n && value !== 0;
}

// prettier-ignore
const OPERATORS = {
  '+': arithmetic((left, right) => left + right, (left, right) => left + right),
  '-': arithmetic((left, right) => left - right, (left, right) => left - right),
  '*': arithmetic((left, right) => left * right, (left, right) => left * right),
  /** Integers divide towards zero, and a remainder has the sign of the dividend. */
  '/': arithmetic((left, right) => left / divisor(right), (left, right) => left / right),
  '%': arithmetic((left, right) => left % divisor(right), (left, right) => left % right),
  '**': arithmetic(integerPower, (left, right) => left ** right),
  negate: ([value]) => -value,

  '==': comparison((left, right) => left <= right && left >= right),
  '!=': comparison((left, right) => left < right || left > right),
  '<': comparison((left, right) => left < right),
  '<=': comparison((left, right) => left <= right),
  '>': comparison((left, right) => left > right),
  '>=': comparison((left, right) => left >= right),
  '!': ([value]) => (isTrue(value) ? 0n : 1n),
  /** These two take any number of operands, and work out only as many as they need. */
  '&&': (operands) => (operands.every(isTrue) ? 1n : 0n),
  '||': (operands) => (operands.some(isTrue) ? 1n : 0n),

  '&': integral((left, right) => left & right),
  '|': integral((left, right) => left | right),
  '^': integral((left, right) => left ^ right),
  '~': integral((value) => ~value),
  '<<': integral(shiftLeft),
  '>>': integral((value, by) => value >> distance(by)),
  popcount: integral((value) => BigInt(value.toString(2).replace(/[^1]/g, '').length)),
  /** (value, places, width) */
  rotl: integral(rotateLeft),
  /** (value, width): the low bits of an integer, read without or with a sign. */
  unsigned: integral((value, width) => BigInt.asUintN(Number(width), value)),
  signed: integral((value, width) => BigInt.asIntN(Number(width), value)),
  /** The integer whose bits are the operands, the first least significant. */
  join: (bits) => BigInt(`0b${bits.toReversed().join('')}`),
  /** (index, size): the index, checked, with a negative one counted from the end. */
  position: integral(position),
  /** (position, ...choices) */
  select: (operands) => operands[Number(operands[0]) + 1],

  truncate,
  real: real((value) => value),
  float32: real(Math.fround),
  /** The same angle in [0, 2π). */
  withinTurn: real(withinTurn),
  sin: real(Math.sin),
  cos: real(Math.cos),
  tan: real(Math.tan),
  arcsin: real(Math.asin),
  arccos: real(Math.acos),
  arctan: real(Math.atan),
  /** (y, x) */
  arctan2: ([y, x]) => Math.atan2(Number(y), Number(x)),
  exp: real(Math.exp),
  log: real(Math.log),
  sqrt: real(Math.sqrt),
  floor: real(Math.floor),
  ceiling: real(Math.ceil),
  /** The nearest whole number. A tie goes to the even one. */
  nearest: real((value) => Math.round(value) - (Math.abs(value % 1) === 0.5 ? Math.abs(Math.round(value) % 2) : 0)),
} satisfies Record<string, Apply>;

export type Operator = keyof typeof OPERATORS;

/** @throws OperatorFault where there is no result. */
export function applyOperator(operator: Operator, operands: readonly Scalar[]): Scalar {
  return OPERATORS[operator](operands);
}
