// A program's classical results other than its bits.

import type { Output } from '../../circuit/circuit-data.js';
import { leavesOf, type Expression } from '../../circuit/classical/expression.js';
import { forEachInstruction, type Instruction } from '../../circuit/instruction.js';
import type { Name } from '../syntax/tree.js';
import type { Context } from './context.js';
import type { Reference } from './scope.js';
import { convert } from './values/casts.js';
import { read, typeOf } from './values/storage.js';
import { FLOAT, isIntegral, type Cell } from './values/value.js';

/** An output is 0 in a shot that ends before its declaration, so it exists from the start. */
export function declareFromStart(reference: Reference): void {
  for (const cell of cellsOf(reference)) cell.born = 0;
}

/** Those declared with `output`, or if there are none, the globals that depend on a measurement. */
export function outputsOf(context: Context): Output[] {
  const declared = context.variables.filter(({ isOutput }) => isOutput);
  const candidates = (declared.length > 0 ? declared : context.variables).filter(
    ({ reference }) => reference.kind !== 'bits',
  );
  if (declared.length > 0) return candidates.map((each) => outputOf(context, each));
  const unknown = candidates.filter(({ reference }) =>
    cellsOf(reference).some(({ known }) => !known),
  );
  if (unknown.length === 0) return [];
  const measured = findMeasured(context.builder.instructions);
  const isMeasured = ({ known, place }: Cell) =>
    !known && place?.kind === 'variable' && measured.has(place.index);
  return unknown
    .filter(({ reference }) => cellsOf(reference).some(isMeasured))
    .map((each) => outputOf(context, each));
}

function elementsOf(reference: Reference): Reference[] {
  return reference.kind === 'array' ? reference.items.flatMap(elementsOf) : [reference];
}

function cellsOf(reference: Reference): Cell[] {
  return elementsOf(reference).flatMap((element) => ('cells' in element ? element.cells : []));
}

function outputOf(
  context: Context,
  { name, reference }: { name: Name; reference: Reference },
): Output {
  const shape: number[] = [];
  for (let part = reference; part.kind === 'array'; part = part.items[0])
    shape.push(part.items.length);
  const elements = elementsOf(reference);
  const type = typeOf(elements[0])!;
  const parts = elements.flatMap((element) => {
    const value = read(context, element, { kind: 'name', name: name.text, offset: name.offset });
    if (type.kind === 'angle') return convert(context, value, FLOAT, name.offset).expression;
    return value.imaginary ? [value.expression, value.imaginary.expression] : value.expression;
  });
  const { kind } = type;
  const isOwnKind = kind === 'bool' || kind === 'complex' || kind === 'duration';
  return {
    name: name.text,
    type: isOwnKind ? kind : isIntegral(type) ? 'int' : 'real',
    shape,
    parts,
  };
}

/** The variables whose values may follow from an outcome, or from a choice made by one. */
function findMeasured(instructions: readonly Instruction[]): Set<number> {
  const variables = new Set<number>();
  const depends = (expression: Expression) =>
    leavesOf(expression).some(
      (leaf) => leaf.kind === 'bits' || (leaf.kind === 'variable' && variables.has(leaf.index)),
    );
  const mayLeave = (loop: Instruction) => {
    let found = false;
    forEachInstruction([loop], (step) => {
      found ||= step.kind === 'if' && depends(step.condition) && hasJump(step);
    });
    return found;
  };
  const visit = (block: readonly Instruction[], isChosen: boolean): void => {
    for (const step of block) {
      if (step.kind === 'measure-variable') variables.add(step.variable);
      if (step.kind === 'assign' && step.target.kind === 'variable') {
        if (isChosen || depends(step.value)) variables.add(step.target.index);
      }
      if (!('body' in step)) continue;
      const isInner =
        isChosen || depends(step.condition) || (step.kind === 'while' && mayLeave(step));
      visit(step.body, isInner);
      if (step.kind === 'if') visit(step.otherwise, isInner);
    }
  };
  for (let size = -1; size < variables.size; visit(instructions, false)) size = variables.size;
  return variables;
}

function hasJump(conditional: Instruction): boolean {
  let found = false;
  forEachInstruction(
    [conditional],
    ({ kind }) => (found ||= kind === 'break' || kind === 'continue'),
  );
  return found;
}
