// What names, indices, slices and concatenations refer to.

import { plural } from '../../../wording.js';
import { findRepeat } from '../../repeats.js';
import { nameOf, type Indexing, type Range, type Syntax } from '../../syntax/tree.js';
import type { Context } from '../context.js';
import { sampleOf, type BitRegister, type Choice, type Qubits, type Reference } from '../scope.js';
import { MACHINE_WIDTH } from './casts.js';
import { compute, requireInteger } from './compute.js';
import { CONSTANTS } from './functions.js';
import { typeOf } from './storage.js';
import { INT, constantOf, describeType, hasBits, integer, type Cell, type Value } from './value.js';

/** One position, several, or one that only a shot knows. */
type Selection = number | number[] | Value;

/** What is being indexed, for error messages. */
interface Extent {
  readonly name: string;
  readonly size: number;
  readonly noun: string;
}

export function resolve(context: Context, expression: Syntax): Reference {
  context.budget.step();
  const { offset } = expression;
  switch (expression.kind) {
    case 'name':
      return context.frame.scope.find(expression.name)?.reference ?? builtIn(context, expression);
    case 'physical':
      context.registers.usePhysical(expression.qubit, offset);
      return { kind: 'qubits', qubits: [expression.qubit], isSingle: true };
    case 'index':
      return resolveIndices(context, expression);
    case 'concatenation':
      return concatenate(context, expression.items, offset);
    case 'set': {
      context.budget.descend();
      const items = expression.items.map((item) => resolve(context, item));
      context.budget.ascend();
      return { kind: 'array', items };
    }
    default:
      return { kind: 'constant', value: context.recursion.evaluate(context, expression) };
  }
}

/** Resolves what must be one or more qubits. */
export function resolveQubits(context: Context, operand: Syntax): Qubits | Choice {
  const plain = plainQubit(context, operand);
  if (plain) return plain;
  const reference = resolve(context, operand);
  const { kind } = sampleOf(reference);
  if (kind === 'qubits') return reference as Qubits | Choice;
  throw context.sources.error(
    operand.offset,
    `${nameOf(operand)} ${kind === 'bits' ? 'holds bits' : 'is classical'}, and qubits are needed here`,
  );
}

/** A shortcut for `q[3]`, which is nearly every operand of a long program. */
function plainQubit(context: Context, operand: Syntax): Qubits | undefined {
  if (operand.kind !== 'index' || operand.base.kind !== 'name') return undefined;
  const { lists } = operand;
  const index = lists.length === 1 && lists[0].length === 1 ? lists[0][0] : undefined;
  if (index?.kind !== 'literal' || index.type !== 'int') return undefined;
  const register = context.frame.scope.find(operand.base.name)?.reference;
  const qubit = register?.kind === 'qubits' ? register.qubits.at(Number(index.value)) : undefined;
  context.budget.step();
  return qubit === undefined ? undefined : { kind: 'qubits', qubits: [qubit], isSingle: true };
}

export function bitRegisterOf(cells: readonly Cell[]): BitRegister {
  const start = cells.at(0)?.place;
  const isRun =
    start?.kind === 'bits' &&
    cells.every(({ place }, at) => place?.kind === 'bits' && place.first === start.first + at);
  const run = isRun ? (cells.length === 1 ? start : { ...start, size: cells.length }) : undefined;
  return { kind: 'bits', cells, run };
}

/** The step of a range, which is 1 if none is written. */
export function stepOf(context: Context, { step }: Range): bigint {
  const value = step ? context.recursion.evaluateInteger(context, step, "a range's step") : 1n;
  if (step && value === 0n) context.fault(step.offset, "a range's step cannot be 0");
  return value || 1n;
}

export function undeclared(context: Context, name: string, offset: number): Error {
  const lowerCase = name.toLowerCase();
  let remedy = 'declare it before it is used';
  if (CONSTANTS.has(lowerCase) || lowerCase === 'true' || lowerCase === 'false') {
    remedy = name === lowerCase ? "that needs 'OPENQASM 3;'" : `did you mean ${lowerCase}?`;
  } else if (context.frame.scope.find(lowerCase)) {
    remedy = `did you mean ${lowerCase}?`;
  } else if (context.subroutines.has(name)) {
    remedy = `to call the subroutine, write ${name}(...)`;
  }
  return context.sources.error(offset, `${name} is not declared; ${remedy}`);
}

function builtIn(context: Context, { name, offset }: { name: string; offset: number }): Reference {
  const value = CONSTANTS.get(name);
  if (value === undefined) throw undeclared(context, name, offset);
  return { kind: 'constant', value };
}

function resolveIndices(context: Context, { base, lists }: Indexing): Reference {
  context.budget.descend();
  let reference = resolve(context, base);
  let levels = 1;
  for (const list of lists) {
    // Each index of one list is of the next dimension, even after a slice.
    let shape = reference;
    const selections = list.map((index, position) => {
      const sample = sampleOf(shape);
      if (sample.kind === 'array') shape = sample.items[0];
      else if (position < list.length - 1) {
        const problem = `${nameOf(base)} has too many indices; several elements are written {0, 1}`;
        throw context.sources.error(list[position + 1].offset, problem);
      }
      const selection = select(context, index, extentOf(context, sample, base));
      // A choice nests inside those before it.
      if (typeof selection !== 'number') {
        context.budget.descend();
        levels++;
      }
      return selection;
    });
    reference = narrow(context, reference, selections);
  }
  while (levels-- > 0) context.budget.ascend();
  return reference;
}

function extentOf(context: Context, reference: Exclude<Reference, Choice>, base: Syntax): Extent {
  const name = nameOf(base);
  if (reference.kind === 'qubits') return { name, size: reference.qubits.length, noun: 'qubit' };
  if (reference.kind === 'array') return { name, size: reference.items.length, noun: 'element' };
  const type = typeOf(reference);
  if (type && hasBits(type) && type.kind !== 'bool') {
    return { name, size: type.width ?? MACHINE_WIDTH, noun: 'bit' };
  }
  const problem = `${name} is of type ${type && describeType(type)}, which has no elements; remove the index`;
  throw context.sources.error(base.offset, problem);
}

function select(context: Context, index: Syntax, extent: Extent): Selection {
  const { offset } = index;
  if (index.kind === 'range') return selectRange(context, index, extent);
  if (index.kind === 'set') {
    return index.items.map((item) =>
      checked(
        context,
        context.recursion.evaluateInteger(context, item, 'an index in a set'),
        extent,
        item.offset,
      ),
    );
  }
  const value = requireInteger(
    context,
    context.recursion.evaluate(context, index),
    offset,
    'an index',
  );
  const constant = constantOf(value);
  if (constant !== undefined) return checked(context, constant, extent, offset);
  const position = compute(context, INT, 'position', [value, integer(extent.size)], offset);
  return context.builder.store(position);
}

/** The position that an index means. In version 3 a negative one counts from the end. */
function checked(
  context: Context,
  index: bigint | number,
  extent: Extent,
  offset: number,
  note = '',
): number {
  const { name, size, noun } = extent;
  const position = Number(index) + (index < 0 && context.version === 3 ? size : 0);
  if (position >= 0 && position < size) return position;
  context.fault(
    offset,
    `${name}[${index}] is out of range; ${name} has ${plural(size, noun)}${note}`,
  );
  return 0;
}

function selectRange(context: Context, range: Range, extent: Extent): number[] {
  const step = Number(stepOf(context, range));
  const bound = (end: Syntax | undefined, byDefault: number) => {
    if (end === undefined) return byDefault;
    const index = context.recursion.evaluateInteger(context, end, 'the end of a slice');
    return checked(context, index, extent, end.offset, ', and a range includes both its ends');
  };
  const first = bound(range.start, step > 0 ? 0 : extent.size - 1);
  const last = bound(range.stop, step > 0 ? extent.size - 1 : 0);
  const positions: number[] = [];
  for (let at = first; step > 0 ? at <= last : at >= last; at += step) positions.push(at);
  if (positions.length > 0) return positions;
  context.fault(range.offset, 'this slice is empty; one that goes down is written [last:-1:first]');
  return [0];
}

function narrow(
  context: Context,
  reference: Reference,
  selections: readonly Selection[],
): Reference {
  if (selections.length === 0) return reference;
  context.budget.step();
  if (reference.kind === 'choice') {
    context.budget.keep(reference.options.length);
    const options = reference.options.map((option) => narrow(context, option, selections));
    return { ...reference, options };
  }
  const selection = selections[0];
  if (typeof selection === 'object' && !Array.isArray(selection)) {
    const size = sizeOf(reference);
    context.budget.keep(size);
    const options = Array.from({ length: size }, (_, position) =>
      narrow(context, reference, selections.with(0, position)),
    );
    return { kind: 'choice', position: selection, options };
  }
  const isSingle = typeof selection === 'number';
  if (isSingle && reference.kind === 'qubits') {
    return { kind: 'qubits', qubits: [reference.qubits[selection]], isSingle };
  }
  const positions = isSingle ? [selection] : selection;
  context.budget.step(positions.length);
  const pick = <Item>(items: readonly Item[]) => positions.map((position) => items[position]);
  switch (reference.kind) {
    case 'qubits':
      return { kind: 'qubits', qubits: pick(reference.qubits), isSingle };
    case 'bits':
      return bitRegisterOf(pick(reference.cells));
    case 'bits-of':
      return { ...reference, positions: pick(reference.positions) };
    case 'array': {
      const items = pick(reference.items).map((item) => narrow(context, item, selections.slice(1)));
      return isSingle ? items[0] : { kind: 'array', items };
    }
    default:
      return { kind: 'bits-of', whole: reference, positions };
  }
}

function sizeOf(reference: Exclude<Reference, Choice>): number {
  if (reference.kind === 'qubits') return reference.qubits.length;
  if (reference.kind === 'array') return reference.items.length;
  return typeOf(reference)?.width ?? MACHINE_WIDTH;
}

function concatenate(context: Context, items: readonly Syntax[], offset: number): Reference {
  const parts = items.map((item) => {
    const part = resolve(context, item);
    if (part.kind !== 'choice') context.budget.step(sizeOf(part));
    return part;
  });
  if (parts.every((part) => part.kind === 'array')) {
    context.budget.keep(parts.reduce((sum, part) => sum + part.items.length, 0) >> 3);
    return { kind: 'array', items: parts.flatMap((part) => part.items) };
  }
  const distinct = <Item>(elements: Item[]) => {
    if (findRepeat(elements) === undefined) return elements;
    throw context.sources.error(offset, 'a register cannot be joined to a part of itself');
  };
  if (parts.every((part) => part.kind === 'qubits')) {
    return {
      kind: 'qubits',
      qubits: distinct(parts.flatMap((part) => part.qubits)),
      isSingle: false,
    };
  }
  if (parts.every((part) => part.kind === 'bits')) {
    return bitRegisterOf(distinct(parts.flatMap((part) => part.cells)));
  }
  throw context.sources.error(
    offset,
    '++ joins qubits to qubits, bits to bits or arrays to arrays, with indices that are known',
  );
}
