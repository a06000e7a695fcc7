// Every run starts here: its options become a request, and a method answers that.

import type { Circuit } from '../circuit/circuit.js';
import type { ObservableLike } from '../circuit/observable.js';
import type { ParameterValues } from '../circuit/parameters.js';
import { Monitor } from '../control/monitor.js';
import { LIBRARY_CONTEXT, type RunContext } from '../methods/context.js';
import type { Method, Observables, PackedResult, RunResult } from '../methods/method.js';
import type { RunRequest } from '../methods/request.js';
import { toObject } from '../methods/shots/counts.js';
import { Trajectories } from '../methods/trajectories/trajectories.js';
import { nextTurn } from '../platform/index.js';
import { readRequest, type RunOptions } from './read-request.js';

/** Runs a circuit from |0...0> on a state of its own, which is freed whatever happens. */
export function run<Asked extends Observables = ObservableLike>(
  circuit: Circuit,
  options?: RunOptions<Asked>,
): Promise<RunResult<Asked>>;
export async function run(circuit: Circuit, options: RunOptions = {}): Promise<RunResult> {
  const [result] = await answer(
    readRequest(circuit, options),
    LIBRARY_CONTEXT,
    new Monitor(options),
  );
  return unpack(result, options.signal);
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
  const request = readRequest(circuit, options, { points });
  const results = [];
  for (const packed of await answer(request, LIBRARY_CONTEXT, new Monitor(options))) {
    results.push(await unpack(packed, options.signal));
  }
  return results;
}

export async function unpack(packed: PackedResult, signal?: AbortSignal): Promise<RunResult> {
  const { counts } = packed;
  if (!counts) return packed as RunResult;
  const rest = async () => {
    await nextTurn();
    signal?.throwIfAborted();
  };
  return { ...packed, counts: await toObject(counts, rest) };
}

/** One result for each of the request's points. The library and the command line both call this. */
export async function answer(
  request: RunRequest,
  context: RunContext,
  monitor: Monitor,
): Promise<PackedResult[]> {
  if (request.points.length === 0) return [];
  context.notify(request.notices);
  const results = await (await chooseMethod(request)).answer(context, monitor);
  monitor.finish();
  return results;
}

/** Methods that few runs need are loaded on first use. */
async function chooseMethod(request: RunRequest): Promise<Method> {
  if (request.outputs.gradient)
    return new (await import('../methods/adjoint/adjoint.js')).Adjoint(request);
  return new Trajectories(request);
}
