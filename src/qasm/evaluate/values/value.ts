// Classical values while a program is read: a type, and an expression that is often a constant.

import { constant } from '../../../circuit/classical/expression.js';
import type { Bits, Expression, Variable } from '../../../circuit/classical/expression.js';
import type { Scalar } from '../../../circuit/classical/operators.js';
import type { TypeName } from '../../syntax/tree.js';

/**
 * Integers without a width are exact. An angle with a width is the integer of its bits, and one
 * without is in radians. A bit always has a width.
 */
export interface Type {
  readonly kind: TypeName;
  readonly width?: number;
}

export const BOOL: Type = { kind: 'bool' };
export const BIT: Type = { kind: 'bit', width: 1 };
export const INT: Type = { kind: 'int' };
export const FLOAT: Type = { kind: 'float' };

export interface Value {
  readonly type: Type;
  readonly expression: Expression;
  /** The number of nodes in the expression. */
  readonly terms: number;
  /** Whether the expression reads bits or variables, and so holds only until they change. */
  readonly isVolatile: boolean;
  /** The other part of a complex value, or a duration's part in dt. */
  readonly imaginary?: Value;
  /** Where the bits of a register were read from, so that they can be copied one by one. */
  readonly cells?: readonly Cell[];
  /** The place of an integer division that dropped a remainder on the way to this value. */
  readonly truncatedAt?: number;
}

/** Holds one bit or one number. A shot keeps it only while the reader cannot know it. */
export interface Cell {
  /** The builder's clock when it was declared. */
  born: number;
  known: Value | undefined;
  /** A variable is assigned when first needed. A global bit is always in its place, never known. */
  place: Bits | Variable | undefined;
}

export function known(type: Type, value: Scalar): Value {
  return { type, expression: constant(value), terms: 1, isVolatile: false };
}

export function integer(value: number | bigint): Value {
  return known(INT, BigInt(value));
}

export function stored(type: Type, place: Bits | Variable): Value {
  return { type, expression: place, terms: 1, isVolatile: true };
}

/** The same expression, seen as another type. */
export function retyped(type: Type, { expression, terms, isVolatile }: Value): Value {
  return { type, expression, terms, isVolatile };
}

/** What a value is, if that is known while reading. */
export function constantOf({ expression }: Value): Scalar | undefined {
  return expression.kind === 'constant' ? expression.value : undefined;
}

/** Whether it takes part in arithmetic as an integer. */
export function isIntegral({ kind }: Type): boolean {
  return kind === 'int' || kind === 'uint' || kind === 'bit' || kind === 'bool';
}

export function hasTwoParts({ kind }: Type): boolean {
  return kind === 'complex' || kind === 'duration';
}

/** Whether its expression gives a bigint. */
export function hasBits(type: Type): boolean {
  return isIntegral(type) || (type.kind === 'angle' && type.width !== undefined);
}

export function describeType({ kind, width }: Type): string {
  return width === undefined || (kind === 'bit' && width === 1) ? kind : `${kind}[${width}]`;
}
