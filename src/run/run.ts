// Every run starts here: its options become a request, and a method answers that.

import { dataOf, type Circuit } from '../circuit/circuit.js';
import type { ObservableLike } from '../circuit/readings/observable.js';
import type { ParameterValues } from '../circuit/parameters/binding.js';
import type { Observables } from '../circuit/readings/read-readings.js';
import { restUnlessStopped } from '../control/cancellation.js';
import { Monitor } from '../control/monitor.js';
import { LIBRARY_CONTEXT } from '../methods/context.js';
import type { PackedResult, RunResult } from '../methods/results.js';
import type { RunRequest } from '../methods/request.js';
import { toObject } from '../methods/shots/counts.js';
import { answer } from './answer.js';
import { readRequest, type RunOptions } from './read-request.js';
import { readRequests } from './read-requests.js';

/** So many results are made between two looks at the signal. */
const RESULTS_AT_ONCE = 64;

/** Runs a circuit from |0...0> on a state of its own, which is freed whatever happens. */
export function run<Asked extends Observables = ObservableLike>(
  circuit: Circuit,
  options?: RunOptions<Asked>,
): Promise<RunResult<Asked>>;
export async function run(circuit: Circuit, options: RunOptions = {}): Promise<RunResult> {
  const [result] = await resultsOf([readRequest(dataOf(circuit, 'run'), options)], options);
  return result;
}

/**
 * What `run` gives for each point, whose values are added to `params`. Each point has a seed of
 * its own, derived from the call's.
 */
export function sweep<Asked extends Observables = ObservableLike>(
  circuit: Circuit,
  points: readonly ParameterValues[],
  options?: RunOptions<Asked>,
): Promise<RunResult<Asked>[]>;
export async function sweep(
  circuit: Circuit,
  points: readonly ParameterValues[],
  options: RunOptions = {},
): Promise<RunResult[]> {
  return resultsOf([readRequest(dataOf(circuit, 'sweep'), options, { list: points })], options);
}

/**
 * What `run` gives for each circuit. Each has a seed of its own, derived from the call's, and takes
 * those of `params` that it has.
 */
export function runAll<Asked extends Observables = ObservableLike>(
  circuits: readonly Circuit[],
  options?: RunOptions<Asked>,
): Promise<RunResult<Asked>[]>;
export async function runAll(
  circuits: readonly Circuit[],
  options: RunOptions = {},
): Promise<RunResult[]> {
  return resultsOf(readRequests(circuits, options), options);
}

async function resultsOf(
  requests: readonly RunRequest[],
  options: RunOptions,
): Promise<RunResult[]> {
  const results = [];
  for (const table of await answer(requests, LIBRARY_CONTEXT, new Monitor(options))) {
    for (const packed of table.results()) {
      results.push(packed.counts ? await unpack(packed, options.signal) : (packed as RunResult));
      if (results.length % RESULTS_AT_ONCE === 0) await restUnlessStopped(options.signal);
    }
  }
  return results;
}

export async function unpack(packed: PackedResult, signal?: AbortSignal): Promise<RunResult> {
  const { counts } = packed;
  if (!counts) return packed as RunResult;
  return { ...packed, counts: await toObject(counts, () => restUnlessStopped(signal)) };
}
