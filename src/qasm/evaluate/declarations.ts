// Declarations of registers, variables, constants and aliases, and assignments to them.

import { nameOf } from '../syntax/tree.js';
import type {
  ArrayType,
  AssignmentNode,
  Declaration,
  Name,
  ScalarType,
  Syntax,
} from '../syntax/tree.js';
import type { Context } from './context.js';
import { readInput } from './inputs.js';
import { measureInto } from './measurement.js';
import { declareFromStart } from './outputs.js';
import { sampleOf, type Reference } from './scope.js';
import { binary } from './values/arithmetic.js';
import { convert } from './values/casts.js';
import { frozen, notKnown } from './values/compute.js';
import { evaluate, evaluateSize, evaluateType, hasEffects } from './values/expressions.js';
import { bitRegisterOf, resolve } from './values/references.js';
import { allocate, cannotWrite, copyArray, read, write } from './values/storage.js';
import { retyped, type Type } from './values/value.js';

/** The memory that a variable takes, in plain gates. */
const VARIABLE_WEIGHT = 4;

export function declare(context: Context, declaration: Declaration): void {
  const { role, type, name, value } = declaration;
  if (type.kind === 'qubit' || type.kind === 'array' || role === 'input') {
    requireGlobal(context, declaration.offset, role === 'input' ? role : type.kind);
  }
  if (context.isGlobal) context.budget.keep(2 * VARIABLE_WEIGHT);
  if (type.kind === 'qubit') {
    const length = type.width ? evaluateSize(context, type.width, 0n) : 1;
    const first = context.registers.add('qubit', name.text, length, (type.width ?? name).offset);
    const qubits = Array.from({ length }, (_, index) => first + index);
    return context.declare(name, { kind: 'qubits', qubits, isSingle: !type.width });
  }
  if (role === 'const' && value && type.kind !== 'array') {
    return declareConstant(context, name, evaluateType(context, type), value);
  }
  const target =
    type.kind === 'array'
      ? allocateArray(context, type, name)
      : allocateScalar(context, type, name);
  if (role === 'output') declareFromStart(target);
  const at: Syntax = { kind: 'name', name: name.text, offset: name.offset };
  if (role === 'input') readInput(context, target, at, declaration.parameter);
  else if (value) assignTo(context, target, at, value);
  context.declare(name, target, role === 'const');
  if (context.isGlobal && role !== 'const') {
    context.variables.push({ name, reference: target, isOutput: role === 'output' });
  }
}

export function declareAlias(context: Context, name: Name, value: Syntax): void {
  const reference = resolve(context, value);
  const sample = sampleOf(reference);
  if (sample.kind !== 'qubits' && sample.kind !== 'bits') {
    const problem = 'let names qubits or bits; for anything else, declare a variable';
    throw context.sources.error(value.offset, problem);
  }
  const size = sample.kind === 'qubits' ? sample.qubits.length : sample.cells.length;
  if (context.isGlobal) context.budget.keep(VARIABLE_WEIGHT + (size >> 3));
  const parts = value.kind === 'concatenation' ? value.items : [value];
  const isReadOnly = parts.some((part) => whyReadOnly(context, part));
  context.declare(name, reference, isReadOnly);
}

export function assign(
  context: Context,
  { target: at, operator, value, offset }: AssignmentNode,
): void {
  const target = resolve(context, at);
  const reason = whyReadOnly(context, at);
  if (reason) throw context.sources.error(at.offset, `${nameOf(at)} ${reason}`);
  if (operator === undefined) return assignTo(context, target, at, value);
  let before = read(context, target, at);
  if (hasEffects(context, value)) before = frozen(context, before);
  write(context, target, binary(context, operator, before, evaluate(context, value), offset), at);
}

/** Gives `target`, which the program wrote as `at`, the value of an expression. */
export function assignTo(context: Context, target: Reference, at: Syntax, value: Syntax): void {
  const { kind } = sampleOf(target);
  if (kind === 'qubits' || kind === 'constant') throw cannotWrite(context, target, at);
  if (kind === 'array') copyArray(context, target, resolve(context, value), value);
  else if (value.kind === 'measure') measureInto(context, target, at, value.operand);
  else write(context, target, evaluate(context, value), at);
}

/** Why the variable that an expression starts with may not be changed from here, if it may not. */
export function whyReadOnly(context: Context, expression: Syntax): string | undefined {
  const name = nameOf(expression);
  const entry = context.frame.scope.find(name);
  if (entry?.isReadOnly) return 'is read-only, and cannot change';
  if (!entry || !context.frame.subroutine || entry !== context.globals.own(name)) return undefined;
  return 'is outside this subroutine, which cannot change it; return the value';
}

export function requireGlobal(context: Context, offset: number, keyword: string): void {
  if (context.isGlobal) return;
  throw context.sources.error(
    offset,
    `${keyword} is allowed only outside any block; move it there`,
  );
}

function declareConstant(context: Context, name: Name, type: Type, expression: Syntax): void {
  const converted = convert(context, evaluate(context, expression), type, expression.offset);
  const { imaginary } = converted;
  if (converted.isVolatile || imaginary?.isVolatile) {
    throw notKnown(context, [], expression.offset, 'a constant');
  }
  context.declare(name, { kind: 'constant', value: { ...retyped(type, converted), imaginary } });
}

/** Global bits are the circuit's own, and so are in its keys. */
function allocateScalar(context: Context, declared: ScalarType, name: Name): Reference {
  const type = evaluateType(context, declared);
  if (type.kind !== 'bit' || !context.isGlobal) return allocate(context, type);
  const { width: length = 1 } = type;
  const first = context.registers.add('bit', name.text, length, (declared.width ?? name).offset);
  return bitRegisterOf(
    Array.from({ length }, (_, index) =>
      context.builder.newCell(undefined, { kind: 'bits', first: first + index, size: 1 }),
    ),
  );
}

function allocateArray(
  context: Context,
  { element, sizes, rank }: ArrayType,
  name: Name,
): Reference {
  if (rank) {
    throw context.sources.error(name.offset, `#dim is for arguments; give ${name.text} its sizes`);
  }
  const type = evaluateType(context, element);
  const lengths = sizes.map((size) => evaluateSize(context, size));
  let count = 1;
  for (const length of lengths) context.budget.keep((count *= length));
  context.budget.keep(count * (VARIABLE_WEIGHT + (type.kind === 'bit' ? (type.width ?? 1) : 0)));
  const build = (dimension: number): Reference =>
    dimension === lengths.length
      ? allocate(context, type)
      : {
          kind: 'array',
          items: Array.from({ length: lengths[dimension] }, () => build(dimension + 1)),
        };
  return build(0);
}
