// What parameters decide about a circuit besides its angles: which instructions run, which outcomes
// are read, and how long its delays are.

import type { CircuitData } from '../circuit-data.js';
import { leavesOf, substitute, type Expression } from '../classical/expression.js';
import { isTrue } from '../classical/operators.js';
import { expressionsOf, forEachInstruction, mapBlocks, mapExpressions } from '../instruction.js';
import type { Instruction } from '../instruction.js';
import type { Binding } from './binding.js';

/** The expressions that decide so, among those that have parameters. */
export function structuralExpressions({ parameters, instructions }: CircuitData): Expression[] {
  const found: Expression[] = [];
  const note = (expression: Expression) => {
    if (leavesOf(expression).some(({ kind }) => kind === 'parameter')) found.push(expression);
    return expression;
  };
  if (parameters.length === 0) return found;
  forEachInstruction(instructions, (step) => {
    if (step.kind === 'gate' || step.kind === 'delay') return;
    for (const expression of expressionsOf(step)) mapStructural(step, expression, note);
  });
  return found;
}

/** A text that is the same for points at which the circuit has the same structure. */
export function structureKey(structural: readonly Expression[], binding: Binding): string {
  const partsOf = (expression: Expression) => {
    const bound = substitute(expression, binding);
    if (bound.kind === 'constant') return bound.value;
    return leavesOf(expression).map((leaf) =>
      leaf.kind === 'parameter' ? binding.get(leaf.name) : '',
    );
  };
  return structural.map(partsOf).join(';');
}

/** The circuit with one point's structure. Its angles keep their parameters, and so do lengths if they are `traced`. */
export function bindStructure(
  circuit: CircuitData,
  binding: Binding,
  lengths?: 'traced',
): CircuitData {
  const bind = (block: readonly Instruction[]): Instruction[] =>
    block.flatMap((given) => {
      if (lengths && given.kind === 'computed-channel') return given;
      const step = mapExpressions(given, (expression) =>
        mapStructural(given, expression, (part) => substitute(part, binding)),
      );
      if (step.kind !== 'if' || step.condition.kind !== 'constant') return mapBlocks(step, bind);
      return bind(isTrue(step.condition.value) ? step.body : step.otherwise);
    });
  return { ...circuit, instructions: bind(circuit.instructions) };
}

/** One operand of `&&` or `||` may decide that the others are not read. */
function mapStructural(
  step: Instruction,
  expression: Expression,
  map: (part: Expression) => Expression,
): Expression {
  if ('condition' in step || step.kind === 'computed-channel') return map(expression);
  if (expression.kind !== 'operation') return expression;
  if (expression.operator === '&&' || expression.operator === '||') return map(expression);
  return {
    ...expression,
    operands: expression.operands.map((operand) => mapStructural(step, operand, map)),
  };
}
