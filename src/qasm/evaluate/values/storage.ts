// Making, reading and writing what references refer to.

import { plural } from '../../../wording.js';
import { nameOf, type Syntax } from '../../syntax/tree.js';
import type { Context } from '../context.js';
import { sampleOf, type BitRegister, type Choice, type Reference } from '../scope.js';
import { MACHINE_WIDTH, convert, wrap } from './casts.js';
import { compute, frozen, zeroOf } from './compute.js';
import { BIT, FLOAT, INT, hasTwoParts, integer, known, retyped, stored } from './value.js';
import type { Type, Value } from './value.js';

/** Local bits are not counted as kept, so their steps bound how many there can be at once. */
const STEPS_OF_A_BIT = 12;

/** A new variable, which is zero. */
export function allocate(context: Context, type: Type): Reference {
  const { builder } = context;
  if (type.kind === 'bit') {
    const { width: length = 1 } = type;
    const zero = known(BIT, 0n);
    context.budget.step(STEPS_OF_A_BIT * length);
    return { kind: 'bits', cells: Array.from({ length }, () => builder.newCell(zero)) };
  }
  const cells = [builder.newCell(known(type, zeroOf(type)))];
  if (hasTwoParts(type)) cells.push(builder.newCell(known(FLOAT, 0)));
  return { kind: 'variable', type, cells };
}

/** The type of a reference's value. Qubits and arrays have none. */
export function typeOf(reference: Reference): Type | undefined {
  const sample = sampleOf(reference);
  switch (sample.kind) {
    case 'constant':
      return sample.value.type;
    case 'variable':
      return sample.type;
    case 'bits':
      return { kind: 'bit', width: sample.cells.length };
    case 'bits-of':
      return { kind: 'bit', width: sample.positions.length };
    default:
      return undefined;
  }
}

/** The value that `reference` has now. `at` is what the program wrote for it. */
export function read(context: Context, reference: Reference, at: Syntax): Value {
  const { builder } = context;
  const { offset } = at;
  switch (reference.kind) {
    case 'constant':
      return reference.value;
    case 'variable': {
      const { type, cells } = reference;
      const value = builder.read(cells[0], type);
      return cells.length === 1 ? value : { ...value, imaginary: builder.read(cells[1], FLOAT) };
    }
    case 'bits': {
      const { cells, run } = reference;
      if (run) return { ...stored({ kind: 'bit', width: run.size }, run), cells };
      const bits = cells.map((cell) => builder.read(cell, BIT));
      return { ...join(context, bits, offset), cells };
    }
    case 'bits-of': {
      const whole = read(context, reference.whole, at);
      const bits = reference.positions.map((position) => bitOf(context, whole, position, offset));
      return join(context, bits, offset);
    }
    case 'choice': {
      context.budget.step(reference.options.length);
      const values = reference.options.map((option) => read(context, option, at));
      const { type } = values[0];
      const select = (as: Type, parts: Value[]) =>
        compute(context, as, 'select', [reference.position, ...parts], offset);
      if (!hasTwoParts(type)) return select(type, values);
      const imaginary = select(
        FLOAT,
        values.flatMap((value) => value.imaginary ?? []),
      );
      return { ...select(type, values), imaginary };
    }
    case 'qubits':
      throw context.sources.error(
        offset,
        `${nameOf(at)} holds qubits, which have no value; measure them`,
      );
    case 'array':
      throw context.sources.error(
        offset,
        `${nameOf(at)} is an array, and one value is needed; index it`,
      );
  }
}

/** Gives `target` a value, converted to its type. */
export function write(context: Context, target: Reference, value: Value, at: Syntax): void {
  const { offset } = at;
  switch (target.kind) {
    case 'variable': {
      let converted = convert(context, value, target.type, offset);
      if (converted.imaginary) converted = frozen(context, converted);
      context.builder.write(target.cells[0], retyped(target.type, converted));
      if (converted.imaginary) context.builder.write(target.cells[1], converted.imaginary);
      return;
    }
    case 'bits':
      return writeBits(
        context,
        target,
        fitted(context, value, target.cells.length, offset),
        offset,
      );
    case 'bits-of': {
      const { whole, positions } = target;
      const bits = frozen(context, fitted(context, value, positions.length, offset));
      const before = read(context, whole, at);
      const { kind, width = MACHINE_WIDTH } = before.type;
      let pattern = before;
      positions.forEach((position, index) => {
        const others = integer(~(1n << BigInt(position)));
        const bit = bitOf(context, bits, index, offset);
        const placed = compute(context, INT, '<<', [bit, integer(position)], offset);
        const cleared = compute(context, INT, '&', [pattern, others], offset);
        pattern = compute(context, INT, '|', [cleared, placed], offset);
      });
      const after = wrap(context, pattern, { kind, width }, offset);
      return write(context, whole, retyped(before.type, after), at);
    }
    case 'choice': {
      const kept = frozen(context, value);
      return forEachChoice(context, [target], ([chosen]) => write(context, chosen, kept, at));
    }
    default:
      throw cannotWrite(context, target, at);
  }
}

/** Copies an array, element by element. Every element is read before any is written. */
export function copyArray(
  context: Context,
  target: Reference,
  source: Reference,
  at: Syntax,
): void {
  forEachChoice(context, [target, source], ([chosenTarget, chosenSource]) => {
    const pairs: [Reference, Value][] = [];
    const pair = (to: Reference, from: Reference): void => {
      context.budget.step();
      if (to.kind !== 'array') {
        pairs.push([to, frozen(context, read(context, from, at))]);
      } else if (from.kind === 'array' && from.items.length === to.items.length) {
        to.items.forEach((item, index) => pair(item, from.items[index]));
      } else {
        const found = from.kind === 'array' ? `has ${from.items.length}` : 'is not one';
        const wanted = plural(to.items.length, 'element');
        throw context.sources.error(
          at.offset,
          `an array of ${wanted} is needed, and this ${found}`,
        );
      }
    };
    pair(chosenTarget, chosenSource);
    for (const [to, value] of pairs) write(context, to, value, at);
  });
}

export function cannotWrite(context: Context, target: Reference, at: Syntax): Error {
  const { kind } = sampleOf(target);
  const problem =
    kind === 'qubits'
      ? 'holds qubits, and bits are needed here'
      : 'is a constant, and cannot change';
  return context.sources.error(at.offset, `${nameOf(at)} ${problem}`);
}

export function bitOf(context: Context, value: Value, position: number, offset: number): Value {
  context.budget.step();
  const shifted = compute(context, INT, '>>', [value, integer(position)], offset);
  return compute(context, BIT, '&', [shifted, integer(1)], offset);
}

function join(context: Context, bits: readonly Value[], offset: number): Value {
  context.budget.step(bits.length);
  if (bits.length === 0) return known({ kind: 'bit', width: 0 }, 0n);
  if (bits.length === 1) return bits[0];
  return compute(context, { kind: 'bit', width: bits.length }, 'join', bits, offset);
}

/** An integer wraps at a register's width. In version 3 a register must have that width. */
function fitted(context: Context, value: Value, width: number, offset: number): Value {
  const { kind, width: given = 1 } = value.type;
  if (context.version === 3 && kind === 'bit' && given !== width) {
    throw context.sources.error(
      offset,
      `${plural(width, 'bit')} cannot be given the value of ${given}; use one size, or a cast`,
    );
  }
  return convert(context, value, { kind: 'bit', width }, offset);
}

function writeBits(
  context: Context,
  { cells, run }: BitRegister,
  value: Value,
  offset: number,
): void {
  const { builder } = context;
  if (cells.length === 1) return builder.write(cells[0], retyped(BIT, value));
  if (run && !value.cells) {
    return builder.add({ kind: 'assign', target: run, value: value.expression }, 2);
  }
  context.budget.step(cells.length);
  let bits: Value[];
  if (value.cells) {
    // Bit by bit, because a plain copy of an outcome does not make the shots branch.
    const written = new Set(cells);
    bits = value.cells.map((cell) => {
      const bit = builder.read(cell, BIT);
      return written.has(cell) ? frozen(context, bit) : bit;
    });
  } else {
    const whole = frozen(context, value);
    bits = cells.map((_, position) => bitOf(context, whole, position, offset));
  }
  cells.forEach((cell, position) => builder.write(cell, bits[position]));
}

/** Calls `action` for each thing that the references may be, under the condition that they are. */
export function forEachChoice<Plain extends Reference>(
  context: Context,
  references: readonly (Plain | Choice)[],
  action: (chosen: readonly Plain[]) => void,
): void {
  const at = references.findIndex(({ kind }) => kind === 'choice');
  if (at < 0) return action(references as readonly Plain[]);
  const { position, options } = references[at] as Choice;
  const { offset } = context.budget;
  context.refuseInGate(offset, 'an index that is not known');
  context.speculation++;
  options.forEach((option, index) => {
    context.budget.step(references.length);
    const isChosen = compute(context, INT, '==', [position, integer(index)], offset);
    context.builder.conditional(isChosen.expression, () => {
      forEachChoice(context, references.with(at, option as Plain), action);
    });
  });
  context.speculation--;
}
