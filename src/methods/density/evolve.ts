// Runs steps on a density matrix, and reads it.

import { between, type ProgressSink } from '../../control/progress.js';
import type { ScheduleCache } from '../../plan/schedule/cache.js';
import { codeOf, readCodes, readDiagonal, readMatrix } from '../../statevec/density-state.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import type { StateReader } from '../readings/means.js';
import { fuse } from './fuse.js';
import type { Step, TransferStep } from './steps.js';
import { wideActions } from './wide-steps.js';

/** Steps are planned this many at a time, which bounds the planner's memory. */
const STEPS_AT_ONCE = 16_384;

export async function evolve(
  state: ShardedState,
  steps: readonly Step[],
  schedules: ScheduleCache,
  report?: ProgressSink,
): Promise<void> {
  for (let first = 0, end = 0; first < steps.length; first = end) {
    const isNarrow = (step: Step): step is TransferStep =>
      step.kind === 'transfer' && step.qubits.length <= 2;
    while (
      end < Math.min(steps.length, first + STEPS_AT_ONCE) &&
      isNarrow(steps[end]) === isNarrow(steps[first])
    )
      end++;
    const [run, part] = [
      steps.slice(first, end),
      between(report, first / steps.length, end / steps.length),
    ];
    if (run.every(isNarrow)) {
      const superoperators = fuse(run);
      for (const { matrix } of superoperators) state.team.expect(matrix);
      await state.execute(state.planner.superoperators(superoperators, schedules), part);
    } else {
      await state.apply(wideActions(run), { schedules, flushPhases: true }, part);
      await state.execute(state.planner.settle());
    }
    part?.(1);
    await state.cancellation.yieldIfBusy();
  }
}

export function densityReader(state: ShardedState): StateReader {
  return {
    isPure: false,
    async expectations(sums) {
      const values = await readCodes(state, [...sums.strings.map(codeOf), 0]);
      return sums.valuesFrom(values, values.at(-1));
    },
    probabilities: (positions) => readDiagonal(state, positions),
    reducedState: (positions) => readMatrix(state, positions),
    amplitudes: () => Promise.reject(new Error('A density matrix has no amplitudes.')),
  };
}
