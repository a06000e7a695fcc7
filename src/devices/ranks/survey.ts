// What each rank has to offer a state.

import type { RankSurvey } from '../../placement/choose-across-ranks.js';
import { ArgumentError } from '../../errors.js';
import type { PlacementOptions } from '../../placement/options.js';
import {
  allowedCores,
  chooseInstructionSet,
  cpuInstructionSets,
  explainNoCuda,
  loadAddon,
  surveyHost,
} from '../../platform/index.js';
import type { Job, RankChannel } from '../../platform/index.js';

export async function surveyRanks(
  job: Job,
  channel: RankChannel,
  options: PlacementOptions,
  startsCuda: boolean,
): Promise<RankSurvey[]> {
  if (options.backend === 'wasm') {
    throw new ArgumentError(
      "ranks cannot share work on `backend: 'wasm'`.\n" +
        "  Use `backend: 'cpu'`, or `mpi: 'off'` to run each process on its own.",
    );
  }
  const { freeBytes, threads } = surveyHost();
  const sets = cpuInstructionSets();
  return channel.gather<RankSurvey>({
    host: job.hostNames[job.rank],
    freeBytes,
    threads,
    cores: allowedCores(),
    instructionSets: sets.slice(sets.indexOf(chooseInstructionSet())),
    ...(startsCuda && (await findGpu(job, options))),
  });
}

/** CUDA is started on that GPU alone, since it takes memory on each one that it starts on. */
async function findGpu({ native, localRank }: Job, { gpus = Infinity, gpuIds }: PlacementOptions) {
  try {
    const count = await native.countGpus();
    if (count === 0) return { whyNoGpu: 'CUDA found no GPU' };
    const id = gpuIds?.[localRank % gpuIds.length] ?? localRank % Math.min(count, gpus);
    return id < count
      ? { gpu: await loadAddon().openGpu(id) }
      : { whyNoGpu: `there is no GPU ${id}` };
  } catch (error) {
    const { unavailable, isFaulty } = explainNoCuda(error);
    return { whyNoGpu: unavailable, isFaulty };
  }
}
