// Measurements and resets.

import { plural } from '../../wording.js';
import type { Syntax } from '../syntax/tree.js';
import type { Context } from './context.js';
import { sampleOf, type BitRegister, type Choice, type Qubits, type Reference } from './scope.js';
import { resolveQubits } from './values/references.js';
import { forEachChoice, read, typeOf, write } from './values/storage.js';
import type { Cell, Value } from './values/value.js';

/** `at = measure operand;` */
export function measureInto(
  context: Context,
  target: Reference,
  at: Syntax,
  operand: Syntax,
): void {
  const source = resolveQubits(context, operand);
  const qubits = countQubits(source);
  const type = typeOf(target);
  if (type?.kind === 'bit' && type.width !== qubits) {
    throw context.sources.error(
      at.offset,
      `cannot measure ${plural(qubits, 'qubit')} into ${plural(type.width ?? 1, 'bit')}; ` +
        'use registers of one size, or index both',
    );
  }
  if (target.kind === 'bits' && target.cells.every(({ place }) => place?.kind === 'bits')) {
    forEachChoice(context, [source], ([chosen]) =>
      measure(context, chosen, target.cells, operand.offset),
    );
  } else {
    write(
      context,
      target,
      read(context, measureAside(context, source, operand.offset), operand),
      at,
    );
  }
}

/** `measure operand` as a value. */
export function measureValue(context: Context, operand: Syntax): Value {
  return read(
    context,
    measureAside(context, resolveQubits(context, operand), operand.offset),
    operand,
  );
}

/** Measures into new variables. Nothing reads them yet, so the shots need not branch. */
export function measureAside(
  context: Context,
  source: Qubits | Choice,
  offset: number,
): BitRegister {
  const { builder } = context;
  const length = countQubits(source);
  context.budget.step(length);
  const cells = Array.from({ length }, () => builder.newCell(undefined, builder.newVariable()));
  forEachChoice(context, [source], ([chosen]) => measure(context, chosen, cells, offset));
  return { kind: 'bits', cells };
}

export function reset(context: Context, operand: Syntax): void {
  if (context.collected) {
    const { offset } = context.frame.origin ?? operand;
    throw context.sources.error(offset, 'this gate has a reset in it, so it can take no modifier');
  }
  forEachChoice(context, [resolveQubits(context, operand)], ([{ qubits }]) => {
    for (const qubit of qubits) context.builder.add({ kind: 'reset', qubit });
  });
}

export function countQubits(reference: Qubits | Choice): number {
  return (sampleOf(reference) as Qubits).qubits.length;
}

function measure(
  context: Context,
  { qubits }: Qubits,
  cells: readonly Cell[],
  offset: number,
): void {
  context.refuseInGate(offset, 'a measurement');
  cells.forEach(({ place }, position) => {
    const qubit = qubits[position];
    if (place?.kind === 'bits') context.builder.add({ kind: 'measure', qubit, bit: place.first });
    else if (place) context.builder.add({ kind: 'measure-variable', qubit, variable: place.index });
  });
}
