// A slow exchange is hidden if the passes on both sides of it leave a few local wires alone, because
// those wires then cut it into slices. This orders the operations of each stage so that they do.

import { and, count, maskOf, without, type Mask } from '../bits.js';
import type { Layout } from '../layout.js';
import { costOf, type Operation } from '../operation.js';
import { effortFor, sliceBitsFor, type Target } from '../target.js';
import { chooseDispensable } from './choose.js';
import { findDemands, limitsOf, take } from './demands.js';
import { surveyStages, type StageOutline } from './stage-costs.js';

/**
 * Each cut through a stage leaves a pass partly filled. An exchange that costs less than so many empty
 * passes hides well enough behind the one pass on each side of it.
 */
const PASSES_WORTH_A_CUT = 6;

/** Some operations of a stage, and the wires that their tiles may have. */
export interface Section {
  readonly movable: Mask;
  readonly operations: Operation[];
}

/** The sections of each stage, in order. */
export function cutIntoSections(
  stages: readonly StageOutline[],
  layout: Layout,
  target: Target,
): Section[][] {
  const { links, costs } = target;
  const whole = stages.map(({ local, operations }) => [{ movable: local, operations }]);
  if (!links?.overlaps) return whole;
  const worthOf = (op: Operation) => costOf(op, costs);
  const fillsPass = (operations: Operation[]) =>
    operations.reduce((sum, op) => sum + worthOf(op), 0) > costs.pass / 2;

  for (const [at, { exchange, before }] of surveyStages(stages, layout, links).entries()) {
    if (at === 0 || exchange < PASSES_WORTH_A_CUT * costs.pass) continue;
    const [earlier, later] = [whole[at - 1].pop()!, whole[at].pop()!];
    const pool = without(and(stages[at - 1].local, stages[at].local), before.asleep);
    const size = Math.min(
      sliceBitsFor(target, count(before.awakeLocalBits)),
      count(pool),
      count(earlier.movable) - target.maxTileBits,
    );
    const backwards = earlier.operations.toReversed();
    const [ending, beginning] = [
      findDemands(backwards, limitsOf(earlier.movable, layout.localBits), worthOf),
      findDemands(later.operations, limitsOf(later.movable, layout.localBits), worthOf),
    ];
    const both = {
      needs: ending.needs.concat(beginning.needs),
      worths: ending.worths.concat(beginning.worths),
    };
    const wires = maskOf(chooseDispensable(both, pool, size, effortFor(target, layout.qubits)));

    const [tail, head] = [without(earlier.movable, wires), without(later.movable, wires)];
    const [last, first] = [take(backwards, tail), take(later.operations, head)];
    whole[at - 1].push(
      ...(fillsPass(last.taken)
        ? [
            { movable: earlier.movable, operations: last.left.reverse() },
            { movable: tail, operations: last.taken.reverse() },
          ]
        : [earlier]),
    );
    whole[at].push(
      ...(fillsPass(first.taken)
        ? [
            { movable: head, operations: first.taken },
            { movable: later.movable, operations: first.left },
          ]
        : [later]),
    );
  }
  return whole.map((sections) => sections.filter(({ operations }) => operations.length > 0));
}
