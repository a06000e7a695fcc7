// The outputs that need one final state, from the numbers that a batch program gives for them.

import type { Precision } from '../../placement/precision.js';
import { likeliestAmong } from '../../statevec/observe/distribution.js';
import {
  describeOutcomes,
  misread,
  scatterBits,
  spreadMarginals,
} from '../../statevec/observe/outcomes.js';
import type { Workload } from './workload.js';

/** How many numbers the program gives for each point. */
export function exactNumbersOf(workload: Workload): number {
  const { marginal, indices, stored } = workload;
  const amplitudes = indices === 'all' ? 2 ** stored.count : indices.length;
  return gradientsOf(workload) + (marginal ? 2 ** marginal.length : 0) + 2 * amplitudes;
}

function gradientsOf({ table, request }: Workload): number {
  return table.gradient.length / request.points.count;
}

/** Reads those of so many points, from `point` on. */
export function readExact(
  workload: Workload,
  precision: Precision,
  point: number,
  count: number,
  exact: Float64Array,
): void {
  const { gradient } = workload.table;
  const [width, gradients] = [exactNumbersOf(workload), gradientsOf(workload)];
  if (width === gradients) return gradient.set(exact.subarray(0, count * width), point * width);
  for (let row = 0; row < count; row++) {
    for (let at = 0; at < gradients; at++)
      gradient[(point + row) * gradients + at] = exact[row * width + at];
    readStateOutputs(workload, precision, point + row, exact, row * width);
  }
}

function readStateOutputs(
  workload: Workload,
  precision: Precision,
  point: number,
  exact: Float64Array,
  first: number,
): void {
  const { table, request, stored, marginal, indices } = workload;
  const { outputs, readouts, circuit } = request;
  first += gradientsOf(workload);
  if (marginal && outputs.probabilities) {
    const row = table.rowOf(table.probabilities, point);
    spreadMarginals(
      exact.subarray(first, (first += 2 ** marginal.length)),
      stored,
      outputs.probabilities,
      row,
    );
    misread(row, outputs.probabilities, readouts);
  }
  outputs.amplitudes?.forEach((index, at, { length }) => {
    const own = stored.storedIndex(index);
    if (own === undefined) return;
    const from = first + 2 * (indices === 'all' ? own : at);
    table.amplitudes.set([exact[from], exact[from + 1]], 2 * (point * length + at));
  });
  if (indices !== 'all') return;
  const state = exact.subarray(first, first + 2 * 2 ** stored.count);
  if (outputs.states) scatterBits(state, table.rowOf(table.states, point), stored.qubits, 2);
  if (outputs.mostLikely) {
    table.mostLikely[point] = describeOutcomes(
      likeliestAmong(state, outputs.mostLikely, precision),
      stored,
      circuit.qubits,
    );
  }
}
