// Orders operations into exchanges and passes. It looks at their structure, never at their numbers.

import { and, firstBits, without } from '../bits.js';
import { planTiers, planWake } from '../exchange/moves.js';
import type { Layout } from '../layout.js';
import { OperationKind, flush, type Operation } from '../operation.js';
import type { Target } from '../target.js';
import { planPasses } from './passes.js';
import { cutIntoSections, type Section } from './slices.js';
import { splitIntoStages } from './stages.js';
import type { Scheduling } from './steps.js';

export function* schedule(operations: Operation[], layout: Layout, target: Target): Scheduling {
  const stages = splitIntoStages(operations, layout, target);
  const sections = cutIntoSections(stages, layout, target);
  for (const [index, stage] of stages.entries()) {
    layout = yield* planTiers(stage.tiers, layout);
    for (const [at, section] of sections[index].entries()) {
      const next = sections[index].at(at + 1) ?? sections.at(index + 1)?.at(0);
      layout = yield* planSection(section, next, layout, target);
    }
  }
  return layout;
}

function* planSection(
  { movable, operations }: Section,
  next: Section | undefined,
  layout: Layout,
  target: Target,
): Scheduling {
  let run: Operation[] = [];
  for (const op of operations) {
    if (op.kind !== OperationKind.Wide) {
      run.push(op);
      continue;
    }
    run.push(flush(op.moves, layout.qubitWires));
    layout = yield* planPasses({ movable, operations: run }, undefined, layout, target);
    layout = yield* planWide(op, layout);
    run = [];
  }
  return yield* planPasses({ movable, operations: run }, next, layout, target);
}

function* planWide(operation: Operation, layout: Layout): Scheduling {
  const { moves, reads, ones } = operation;
  if (and(ones, layout.asleep) !== 0) return layout;
  layout = yield* planWake(moves, layout);
  const sets = {
    free: without(layout.awakeLocalBits, layout.addressOf(moves + reads)),
    fixed: and(layout.addressOf(ones), firstBits(layout.localBits)),
  };
  const positions = operation.targets.map((wire) => layout.positionOf[wire]);
  yield { kind: 'wide', shards: layout.awakeShards(reads, ones), positions, sets, operation };
  return layout;
}
