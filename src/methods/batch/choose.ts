// Decides which requests run as a batch, and where.

import type { BatchChoice } from '../../devices/crew.js';
import { placeBatch } from '../../devices/place-batch.js';
import { asksForCuda } from '../../placement/candidates.js';
import { MAX_QUBITS_WITHOUT_CUDA } from '../../placement/choose.js';
import { gpusAskedFor, keepsToCpu } from '../../placement/options.js';
import { AMPLITUDE_BYTES, DEFAULT_PRECISION } from '../../placement/precision.js';
import { explainWasm, joinRanks } from '../../platform/index.js';
import type { RunContext } from '../context.js';
import type { ResultTable } from '../result-table.js';
import { batchSeconds, historySeconds, pointSeconds, singleSeconds } from './estimates.js';
import type { Hardware } from './estimates.js';
import { workloadOf, type Workload } from './workload.js';

/** Ranks must choose alike, so they take each to have this many threads. */
const THREADS_OF_A_RANK = 8;
/** A GPU that drives a display ends a kernel after a few seconds. */
const MAX_GPU_HISTORY_SECONDS = 2;

export interface BatchPlan {
  readonly choice: BatchChoice;
  /** When the choosing began, which may have started CUDA. */
  readonly startedAt: number;
  readonly workloads: readonly Workload[];
}

/** Nothing, if the general method is to answer all of them. They have the same options. With
 * `isForced`, a batch takes all that it can, however long that may take. */
export async function planBatch(
  tables: readonly ResultTable[],
  context: RunContext,
  isForced = false,
): Promise<BatchPlan | undefined> {
  const startedAt = performance.now();
  const all = tables.flatMap((table) => workloadOf(table) ?? []);
  if (all.length === 0) return undefined;
  const { placement: options, load } = all[0].request;
  context.notify(explainWasm(options.backend));
  const joining = joinRanks(options.mpi);
  const job = joining && (await joining);
  const devices = job?.size ?? gpusAskedFor(options) ?? 1;
  const members = all.reduce(
    (sum, { request, histories }) => sum + request.points.count * histories.most,
    0,
  );
  // One state is spread over the devices that were asked for.
  if (members === 1 && (job || devices > 1) && !isForced) return undefined;

  const saved =
    load === undefined ? undefined : (await import('./start.js')).savedPrecision(load, all);
  const precision = options.precision ?? saved ?? DEFAULT_PRECISION;
  const threads = options.threads ?? (job ? THREADS_OF_A_RANK : context.surveys.host().threads);
  const cpu: Hardware = { backend: 'cpu', units: threads * (job?.size ?? 1), precision };
  const gpu: Hardware = { backend: 'cuda', units: devices, precision };
  const isShared = isForced || (devices > 1 && members >= devices);
  const share = (hardware: Hardware) =>
    shareOut(all, hardware, isShared, ({ stored }) =>
      asksForCuda(options) || stored.count > MAX_QUBITS_WITHOUT_CUDA ? hardware : cpu,
    );

  const onCpu = share(cpu);
  const start = context.surveys.startSeconds(job !== undefined);
  const mayGain = !keepsToCpu(options) && (asksForCuda(options) || onCpu.seconds > start);
  const onGpu = mayGain ? share(gpu) : undefined;
  const wanted =
    onGpu && (asksForCuda(options) || start + onGpu.seconds < onCpu.seconds) ? onGpu : onCpu;
  if (wanted.workloads.length === 0) return undefined;
  const stateBytes = wanted.workloads.reduce(
    (most, { stored, request }) =>
      Math.max(
        most,
        2 ** stored.count * AMPLITUDE_BYTES[precision] * (request.outputs.gradient ? 2 : 1),
      ),
    0,
  );
  const needs = { stateBytes, gpuSeconds: wanted === onGpu ? onGpu.seconds : undefined };
  const choice = await placeBatch(
    needs,
    saved ? { ...options, precision } : options,
    context.surveys,
    job,
  );
  const { workloads } = choice?.placement.backend !== 'cuda' && !job ? onCpu : wanted;
  return choice && workloads.length > 0 ? { choice, workloads, startedAt } : undefined;
}

/**
 * The workloads that gain from a batch on this hardware, and the time for all of them. Where it is not
 * known how far shots branch, one gains if it could win by a larger factor than it could lose by.
 */
function shareOut(
  all: readonly Workload[],
  hardware: Hardware,
  isShared: boolean,
  otherwise: (workload: Workload) => Hardware,
) {
  const work = all.map(
    (workload) => workload.request.points.count * pointSeconds(workload, hardware),
  );
  const total = work.reduce((sum, own) => sum + own);
  let seconds = 0;
  const workloads = all.filter((workload, at) => {
    const { least, most } = workload.histories;
    const batch = (histories: number) =>
      batchSeconds(workload, hardware, histories, total - work[at]);
    const single = (histories: number) => singleSeconds(workload, otherwise(workload), histories);
    const isPossible =
      hardware.backend === 'cpu' || historySeconds(workload, hardware) < MAX_GPU_HISTORY_SECONDS;
    const gains =
      isPossible && (isShared || batch(least) * batch(most) < single(least) * single(most));
    seconds += (gains ? batch : single)(most);
    return gains;
  });
  return { workloads, seconds };
}
