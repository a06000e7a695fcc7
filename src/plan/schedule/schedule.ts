// Orders operations into exchanges and passes. It looks at their structure, never at their numbers.

import { and, firstBits, without } from '../bits.js';
import { planExchange, planWake } from '../exchange/moves.js';
import type { Layout } from '../layout.js';
import { OperationKind, flush, type Operation } from '../operation.js';
import type { Target } from '../target.js';
import { planPasses } from './passes.js';
import { splitIntoStages } from './stages.js';
import type { Scheduling } from './steps.js';

export function* schedule(operations: Operation[], layout: Layout, target: Target): Scheduling {
  const stages = splitIntoStages(operations, layout, target);
  for (const [index, stage] of stages.entries()) {
    layout = yield* planExchange(stage.local, layout);
    let run: Operation[] = [];
    for (const op of stage.operations) {
      if (op.kind !== OperationKind.Wide) {
        run.push(op);
        continue;
      }
      run.push(flush(op.moves, layout.qubitWires));
      layout = yield* planPasses(run, undefined, layout, target);
      layout = yield* planWide(op, layout);
      run = [];
    }
    layout = yield* planPasses(run, stages.at(index + 1), layout, target);
  }
  return layout;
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
