// The values of expressions.

import { isTrue } from '../../../circuit/classical/operators.js';
import { MAX_CIRCUIT_BITS } from '../../../circuit/instruction.js';
import { plural } from '../../../wording.js';
import { termsOf } from '../../syntax/tree.js';
import type {
  Chain,
  ChainLink,
  FunctionCall,
  Literal,
  ScalarType,
  Syntax,
} from '../../syntax/tree.js';
import type { Context } from '../context.js';
import { measureValue } from '../measurement.js';
import { sampleOf } from '../scope.js';
import { binary, unary } from './arithmetic.js';
import { convert, toTruth } from './casts.js';
import { complexOf } from './complex.js';
import { compute, frozen, knownInteger } from './compute.js';
import { durationOf } from './durations.js';
import { checkArguments, findFunction } from './functions.js';
import { resolve } from './references.js';
import { read } from './storage.js';
import { BIT, BOOL, FLOAT, INT, constantOf, integer, known, stored } from './value.js';
import type { Type, Value } from './value.js';

/** An angle's step must be a number, and 2^-1000 nearly is the smallest. */
const WIDEST_ANGLE = 1_000;

export function evaluate(context: Context, expression: Syntax): Value {
  if (expression.kind === 'literal') return literalValue(context, expression);
  context.budget.descend();
  const value = evaluateCompound(context, expression);
  context.budget.ascend();
  return value;
}

export function evaluateCondition(context: Context, expression: Syntax): Value {
  return toTruth(context, evaluate(context, expression), expression.offset);
}

/** An integer that must be known while reading. `what` names its use, such as "a size". */
export function evaluateInteger(context: Context, expression: Syntax, what: string): bigint {
  return knownInteger(context, evaluate(context, expression), expression.offset, what);
}

/** The size of a register, type or array. It may be far too large. */
export function evaluateSize(context: Context, expression: Syntax, least = 1n): number {
  const size = evaluateInteger(context, expression, 'a size');
  if (size >= least) return Number(size);
  throw context.sources.error(
    expression.offset,
    `a size must be at least ${least}, and this is ${size}`,
  );
}

export function evaluateType(context: Context, { kind, width }: ScalarType): Type {
  if (width === undefined) return kind === 'bit' ? BIT : { kind };
  const size = evaluateSize(context, width, kind === 'bit' ? 0n : 1n);
  const limit = kind === 'angle' ? WIDEST_ANGLE : MAX_CIRCUIT_BITS;
  if (size <= limit) return { kind, width: size };
  const problem = `this is too wide; the limit is ${plural(limit, 'bit')}`;
  throw context.sources.limitError(width.offset, problem);
}

/** Whether working it out may measure, apply gates or change variables. */
export function hasEffects(context: Context, expression: Syntax): boolean {
  if (context.subroutines.size === 0) return false;
  const terms = termsOf(expression);
  context.budget.step(terms.length);
  return terms.some((term) => term.kind === 'function' && context.subroutines.has(term.name));
}

/** The values of expressions from left to right, each as it was before the next one's effects. */
export function evaluateAll(context: Context, expressions: readonly Syntax[]): Value[] {
  const mayChange = expressions.length > 1 && expressions.some((each) => hasEffects(context, each));
  return expressions.map((expression) => {
    const value = evaluate(context, expression);
    return mayChange ? frozen(context, value) : value;
  });
}

function literalValue(context: Context, { type, value, width, isInDt }: Literal): Value {
  context.budget.step();
  if (type === 'float') return known(FLOAT, value);
  if (type === 'int') return known(INT, value);
  if (type === 'complex') return complexOf(known(FLOAT, 0), known(FLOAT, value));
  if (type === 'duration') {
    return durationOf(known(FLOAT, isInDt ? 0 : value), known(FLOAT, isInDt ? value : 0));
  }
  return known({ kind: type, width }, value);
}

function evaluateCompound(context: Context, expression: Exclude<Syntax, Literal>): Value {
  const { offset } = expression;
  switch (expression.kind) {
    case 'chain':
      return evaluateChain(context, expression);
    case 'unary':
      return unary(context, expression.operator, evaluate(context, expression.operand), offset);
    case 'function':
      return evaluateCall(context, expression);
    case 'measure':
      return measureValue(context, expression.operand);
    case 'cast': {
      const value = evaluate(context, expression.operand);
      const type = evaluateType(context, expression.type);
      // `bit(c)` and `angle(c)` keep all the bits that there are.
      const keepsWidth = type.kind === 'bit' && !expression.type.width && value.type.kind === 'bit';
      const result = keepsWidth ? value : convert(context, value, type, offset);
      return { ...result, truncatedAt: undefined };
    }
    case 'range':
    case 'set':
      throw context.sources.error(
        offset,
        `a single value is needed here, not a ${expression.kind}`,
      );
    default:
      return read(context, resolve(context, expression), expression);
  }
}

function evaluateChain(context: Context, { first, links }: Chain): Value {
  let value = evaluate(context, first);
  for (const link of links) {
    const { operator, operand, offset } = link;
    const isVolatile = value.isVolatile || value.imaginary?.isVolatile;
    if (isVolatile && hasEffects(context, operand)) value = frozen(context, value);
    value =
      operator === '&&' || operator === '||'
        ? shortCircuit(context, toTruth(context, value, offset), link)
        : binary(context, operator, value, evaluate(context, operand), offset);
  }
  return value;
}

/** The right side, with its errors and effects, counts only if the left does not decide. */
function shortCircuit(
  context: Context,
  left: Value,
  { operator, operand, offset }: ChainLink,
): Value {
  const { builder } = context;
  const decisive = operator === '||';
  const decides = (value: Value) => {
    const constant = constantOf(value);
    return constant !== undefined && isTrue(constant) === decisive;
  };
  if (decides(left)) return left;
  if (constantOf(left) !== undefined) return evaluateCondition(context, operand);
  if (hasEffects(context, operand)) context.refuseInGate(offset, 'a call under a condition');

  const target = builder.newVariable();
  const isOpen = decisive ? compute(context, BOOL, '!', [left], offset) : left;
  let pure = undefined as Value | undefined;
  context.speculation++;
  builder.conditional(
    isOpen.expression,
    () => {
      const right = evaluateCondition(context, operand);
      if (builder.instructions.length === 0) pure = right;
      else builder.add({ kind: 'assign', target, value: right.expression });
    },
    () => {
      if (!pure) builder.add({ kind: 'assign', target, value: left.expression });
    },
  );
  context.speculation--;
  if (!pure) return stored(BOOL, target);
  return decides(pure) ? pure : compute(context, BOOL, operator, [left, pure], offset);
}

function evaluateCall(context: Context, call: FunctionCall): Value {
  const { name, operands, offset } = call;
  const subroutine = context.subroutines.get(name);
  if (subroutine) {
    const result = context.recursion.callSubroutine(context, subroutine, operands, offset);
    if (result) return result;
    throw context.sources.error(offset, `${name} returns nothing; give it a type, as in -> int`);
  }
  if (name === 'sizeof') return sizeOf(context, call);
  return findFunction(context, call).apply(context, evaluateAll(context, operands), offset);
}

function sizeOf(context: Context, { operands, offset }: FunctionCall): Value {
  checkArguments(context, 'sizeof', operands.length > 1 ? 2 : 1, operands.length, offset);
  let reference = sampleOf(resolve(context, operands[0]));
  let dimension = operands.length > 1 ? evaluateInteger(context, operands[1], 'a dimension') : 0n;
  for (; dimension > 0n && reference.kind === 'array'; dimension--) {
    reference = sampleOf(reference.items[0]);
  }
  if (dimension === 0n) {
    if (reference.kind === 'array') return integer(reference.items.length);
    if (reference.kind === 'qubits') return integer(reference.qubits.length);
    if (reference.kind === 'bits') return integer(reference.cells.length);
  }
  throw context.sources.error(offset, 'sizeof takes an array, and one of its dimensions from 0 up');
}
