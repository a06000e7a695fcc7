// What each rank has to offer a state.

import { readFileSync } from 'node:fs';
import { chooseInstructionSet, cpuInstructionSets, explainNoCuda, loadAddon } from '../addon.js';
import { surveyHost } from '../host.js';
import type { PlacementOptions } from '../options.js';
import type { Gpu } from '../placement-types.js';
import type { Channel, Job } from './job.js';

export interface RankSurvey {
  readonly host: string;
  /** Of the host, whose ranks share them. */
  readonly freeBytes: number;
  readonly threads: number;
  /** Ranks of one host that have the same text here share those threads. */
  readonly cores: string;
  /** Those that it may use, best first. */
  readonly instructionSets: readonly string[];
  /** The GPU of its local rank, or why there is none. Both are absent if CUDA was not started. */
  readonly gpu?: Gpu;
  readonly whyNoGpu?: string;
  /** Whether its host has a GPU that cannot be used. */
  readonly isFaulty?: boolean;
}

export async function surveyRanks(
  job: Job,
  channel: Channel,
  options: PlacementOptions,
  startsCuda: boolean,
): Promise<RankSurvey[]> {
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

function allowedCores(): string {
  try {
    return /^Cpus_allowed_list:.*/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[0] ?? '';
  } catch {
    return '';
  }
}
