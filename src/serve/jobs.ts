// What a request asks for, and what it gets: each job is one circuit at one or more points.

import { restUnlessStopped } from '../control/cancellation.js';
import type { Monitor } from '../control/monitor.js';
import { ArgumentError, about } from '../errors.js';
import type { RunContext } from '../methods/context.js';
import type { SnapshotResult } from '../methods/results.js';
import { readsState, type RunRequest } from '../methods/request.js';
import type { ResultTable } from '../methods/result-table.js';
import type { Histogram } from '../methods/shots/counts.js';
import { checkOptionNames } from '../options.js';
import { checkPlacementOptions, type PlacementOptions } from '../placement/options.js';
import { checkShots } from '../run/arguments.js';
import { answer } from '../run/answer.js';
import {
  EMPTY_SNAPSHOT_NOTICE,
  readRequest,
  readSwitch,
  type TableOptions,
} from '../run/read-request.js';
import { describeValue } from '../wording.js';
import { readNumbers, type Message } from './messages.js';
import { readCircuit } from './read-circuit.js';

// prettier-ignore
const JOB_FIELDS = [
  'circuit', 'values', 'weights', 'eachHistory', 'prefersExact', 'trajectories', 'shots', 'seed', 'method', 'noise',
  'observable', 'estimate', 'gradient', 'probabilities', 'amplitudes', 'states', 'densityMatrix', 'entropy',
];
// prettier-ignore
const ARRAYS = [
  'expectation', 'gradient', 'probabilities', 'amplitudes', 'states', 'densityMatrix', 'entropy',
] as const;
/** So many keys are written between two looks at the signal. */
const KEYS_AT_ONCE = 4096;

/** The result of each of a request's jobs. They run together, as one batch where they can. */
export async function runJobs(
  { fields, payload }: Message,
  defaults: PlacementOptions,
  context: RunContext,
  monitor: Monitor,
  signal: AbortSignal,
): Promise<object[]> {
  checkOptionNames(fields, ['id', 'bytes', 'jobs', 'placement', 'progress']);
  const { jobs, placement = {} } = fields;
  checkPlacementOptions(placement as PlacementOptions);
  if (!Array.isArray(jobs))
    throw new ArgumentError(`jobs must be an array, not ${describeValue(jobs)}.`);
  const requests = jobs.map((job: unknown, at) => {
    const title = jobs.length > 1 ? `circuit ${at + 1}` : undefined;
    try {
      return {
        ...readJob(job, payload, { ...defaults, ...(placement as PlacementOptions) }),
        title,
      };
    } catch (error) {
      throw title ? about(title, error) : error;
    }
  });
  const results = [];
  for (const table of await answer(requests, context, monitor))
    results.push(await resultOf(table, signal));
  return results;
}

function readJob(job: unknown, payload: Uint8Array, placement: PlacementOptions): RunRequest {
  checkOptionNames(job, JOB_FIELDS);
  const {
    circuit: given,
    values,
    weights,
    eachHistory: each,
    prefersExact,
    trajectories,
    ...own
  } = job as Record<string, unknown>;
  const eachHistory = readSwitch('eachHistory', each);
  const circuit = readCircuit(given, payload, eachHistory);
  const names = circuit.parameters.map(({ name }) => name);
  const options: TableOptions = { ...own, ...placement };
  if (weights !== undefined)
    Object.assign(options, { weights: readNumbers('weights', weights, payload) });
  if (names.length === 0 && values !== undefined)
    throw new ArgumentError('the circuit has no parameters; leave out `values`.');
  const table = names.length > 0 && { names, values: readNumbers('values', values, payload) };
  const request = readRequest(circuit, options, table ? { table } : undefined, true);
  if (!eachHistory)
    return {
      ...request,
      prefersExact: readSwitch('prefersExact', prefersExact),
      trajectories: trajectories === undefined ? undefined : checkShots(trajectories),
    };
  if (readsState(request.outputs) || circuit.registers.length === 0)
    throw new ArgumentError(
      '`eachHistory` needs a circuit with bits, and no outputs but counts and snapshots.',
    );
  // Even a snapshot that reads nothing gives the bits.
  const notices = request.notices.filter((notice) => notice !== EMPTY_SNAPSHOT_NOTICE);
  return { ...request, eachHistory, undisturbed: undefined, notices };
}

async function resultOf(table: ResultTable, signal: AbortSignal): Promise<object> {
  const { points, shots } = table.request;
  const { precision, backend } = table.costs.at(0) ?? {};
  const result: Record<string, unknown> = {
    points: points.count,
    seed: table.seed,
    seeds: shots && table.seeds(),
    standardError: table.reportedErrors(),
    method: table.leastExactMethod(),
    precision,
    backend,
    shards: table.totalCost().shards,
  };
  for (const name of ARRAYS) if (table[name].length > 0) result[name] = table[name];
  if (shots) result.counts = await packCounts(table.counts, signal);
  if (table.snapshots.length > 0) {
    result.snapshots = table.snapshots.map((labels) =>
      Object.fromEntries(
        Object.entries(labels).map(([label, entries]) => [label, entries.map(packSnapshot)]),
      ),
    );
  }
  return result;
}

/** How many keys each point has, and then all their shots and all their characters. */
async function packCounts(histograms: readonly Histogram[], signal: AbortSignal): Promise<object> {
  const sizes = Uint32Array.from(histograms, ({ size }) => size);
  const shots = new Uint32Array(sizes.reduce((sum, size) => sum + size, 0));
  const length = histograms.at(0)?.keyAt(0).length ?? 0;
  const keys = new Uint8Array(shots.length * length);
  let next = 0;
  for (const histogram of histograms) {
    for (let at = 0; at < histogram.size; at++, next++) {
      const key = histogram.keyAt(at);
      for (let place = 0; place < length; place++)
        keys[next * length + place] = key.charCodeAt(place);
      shots[next] = histogram.shotsAt(at);
      if (next % KEYS_AT_ONCE === KEYS_AT_ONCE - 1) await restUnlessStopped(signal);
    }
  }
  return { sizes, shots, keys };
}

function packSnapshot({
  probabilities,
  densityMatrix,
  amplitudes,
  ...rest
}: SnapshotResult): object {
  return {
    ...rest,
    probabilities: probabilities && Float64Array.from(probabilities),
    densityMatrix: densityMatrix && Float64Array.from(densityMatrix.flat(2)),
    amplitudes: amplitudes && Float64Array.from(amplitudes.flatMap(([, re, im]) => [re, im])),
  };
}
