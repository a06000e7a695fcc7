// Keeps the variables of two circuits apart when one is appended to the other.

import type { Output } from '../circuit-data.js';
import { mapBlocks, mapExpressions, type Instruction } from '../instruction.js';
import { leavesOf, mapLeaves, type Expression, type Leaf } from './expression.js';

interface Fragment {
  readonly instructions: readonly Instruction[];
  readonly outputs: readonly Output[];
}

/** `part` with its variables renumbered, so that it overwrites none that the `earlier` outputs read. */
export function clearOf(earlier: readonly Output[], part: Fragment): Fragment {
  const shift = earlier
    .flatMap(({ parts }) => parts.flatMap(leavesOf))
    .reduce((most, leaf) => Math.max(most, leaf.kind === 'variable' ? leaf.index + 1 : 0), 0);
  if (shift === 0) return part;
  const shiftLeaf = <Kind extends Leaf>(leaf: Kind): Kind =>
    leaf.kind === 'variable' ? { ...leaf, index: leaf.index + shift } : leaf;
  const shiftExpression = (expression: Expression) => mapLeaves(expression, shiftLeaf);
  const shiftBlock = (block: readonly Instruction[]): Instruction[] =>
    block.map((given) => {
      const step = mapBlocks(mapExpressions(given, shiftExpression), shiftBlock);
      if (step.kind === 'assign') return { ...step, target: shiftLeaf(step.target) };
      return step.kind === 'measure-variable' ? { ...step, variable: step.variable + shift } : step;
    });
  return {
    instructions: shiftBlock(part.instructions),
    outputs: part.outputs.map((output) => ({
      ...output,
      parts: output.parts.map(shiftExpression),
    })),
  };
}
