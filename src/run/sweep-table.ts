// A sweep whose points and results are flat arrays, and so cost nothing but their numbers.

import { dataOf, type Circuit } from '../circuit/circuit.js';
import { hasSnapshots } from '../circuit/readings/snapshots.js';
import { restUnlessStopped } from '../control/cancellation.js';
import { Monitor } from '../control/monitor.js';
import { LIBRARY_CONTEXT } from '../methods/context.js';
import type { OutputCounts, RunResult } from '../methods/results.js';
import { DEFAULT_SHOTS } from '../methods/request.js';
import { toObject } from '../methods/shots/counts.js';
import { shuffledKeys } from '../methods/shots/memory.js';
import { seedOfPoint } from '../methods/shots/random.js';
import { DEFAULT_PRECISION } from '../placement/precision.js';
import type { LikelyOutcome } from '../statevec/observe/outcomes.js';
import { answer } from './answer.js';
import type { PointTable } from './read-points.js';
import { readRequest, type TableOptions } from './read-request.js';

/** What `sweepTable` found. The point is each array's first axis. A field that was not asked for is absent. */
export interface TableResult extends Pick<
  RunResult,
  'qubits' | 'precision' | 'backend' | 'method' | 'shots' | 'shards' | 'stats' | 'timings'
> {
  points: number;
  /** With `shots`: the call's seed, and each point's, with which `run` repeats it. */
  seed?: number;
  seeds?: Float64Array;
  counts?: Record<string, number>[];
  outputs?: OutputCounts[];
  memory?: string[][];
  snapshots?: NonNullable<RunResult['snapshots']>[];
  /** By point and observable. */
  expectation?: Float64Array;
  /** Like `expectation`, if the shots of any point branch. It is 0 for a point whose shots cannot. */
  standardError?: Float64Array;
  /** By point, observable and name; with `weights`, by point and name. */
  gradient?: Float64Array;
  /** The names along the last axis of `gradient`. */
  gradientNames?: string[];
  /** By point and outcome. */
  probabilities?: Float64Array;
  /** By point and index, as re, im. So are `states`, for all indices. */
  amplitudes?: Float64Array;
  states?: Float64Array;
  /** By point, row and column, as re, im. */
  densityMatrix?: Float64Array;
  entropy?: Float64Array;
  mostLikely?: LikelyOutcome[][];
}

/** Runs a circuit at each row of a table. `params` has the values of the parameters that have no column. */
export async function sweepTable(
  circuit: Circuit,
  table: PointTable,
  options: TableOptions = {},
): Promise<TableResult> {
  const request = readRequest(dataOf(circuit, 'sweepTable'), options, { table });
  const [found] = await answer([request], LIBRARY_CONTEXT, new Monitor(options));
  const { outputs, points, shots } = request;
  const standardError = found.reportedErrors();
  const method = found.leastExactMethod();
  const counts = [];
  for (const histogram of found.counts) {
    counts.push(await toObject(histogram, () => restUnlessStopped(options.signal)));
    await restUnlessStopped(options.signal);
  }
  const { precision = options.precision ?? DEFAULT_PRECISION, backend = 'cpu' } =
    found.costs.at(0) ?? {};
  return {
    qubits: request.circuit.qubits,
    points: points.count,
    precision,
    backend,
    method,
    ...((shots !== undefined || standardError || method === 'trajectories') && {
      seed: found.seed,
      seeds: found.seeds(),
      shots: shots ?? outputs.estimate ?? DEFAULT_SHOTS,
    }),
    ...(shots && { counts }),
    ...(request.memory && {
      memory: found.counts.map((histogram, point) =>
        shuffledKeys(histogram, shots!, seedOfPoint(found.seed, point)),
      ),
    }),
    ...(shots &&
      request.circuit.outputs.length > 0 && { outputs: found.outputs as OutputCounts[] }),
    ...(outputs.amplitudes && { amplitudes: found.amplitudes }),
    ...(outputs.probabilities && { probabilities: found.probabilities }),
    ...(outputs.mostLikely && { mostLikely: found.mostLikely }),
    ...(outputs.states && { states: found.states }),
    ...(outputs.observables.length > 0 && { expectation: found.expectation }),
    ...(standardError && { standardError }),
    ...(outputs.gradient && { gradient: found.gradient, gradientNames: [...outputs.gradient] }),
    ...(outputs.densityMatrix && { densityMatrix: found.densityMatrix }),
    ...(outputs.entropy && { entropy: found.entropy }),
    ...(hasSnapshots(request.circuit) && { snapshots: found.snapshots }),
    ...found.totalCost(),
  };
}
