// Estimates how much of a plan's work is done, before the rest of it has been planned.

import { count } from './bits.js';
import type { Layout } from './layout.js';
import { costOf, type Operation } from './operation.js';
import type { Step } from './steps.js';

/**
 * The steps that run `operations`, with marks that rise from `from` to `to`. Work on a state that
 * partly sleeps counts for as little as it takes, and what is left is taken to be on the whole state.
 */
export function* withMarks(
  steps: Iterable<Step>,
  operations: readonly Operation[],
  layout: Layout,
  [from, to]: readonly [number, number],
): Generator<Step> {
  let left = totalCost(operations);
  let done = 0;
  for (const step of steps) {
    const cost = totalCost(operationsOf(step));
    if (cost > 0) {
      const awakeBits =
        step.kind === 'pass'
          ? Math.log2(step.shards.length) + count(step.outer) + step.store.length
          : layout.awakeBits;
      left = Math.max(left - cost, 0);
      done += cost * Math.min(2 ** (awakeBits - layout.qubits), 1);
      yield { kind: 'mark', share: from + ((to - from) * done) / (done + left) };
    }
    yield step;
  }
}

function operationsOf(step: Step): readonly Operation[] {
  if (step.kind === 'wide') return [step.operation];
  if (step.kind !== 'pass') return [];
  return step.rounds.flatMap(({ folded, operations }) => folded.concat(operations));
}

function totalCost(operations: readonly Operation[]): number {
  return operations.reduce((sum, operation) => sum + costOf(operation), 0);
}
