// Where a batch runs. Each device takes whole states.

import { plural } from '../wording.js';
import { usableGpus, type Machine } from './candidates.js';
import { checkGpusExist, whyFewerGpus } from './choose.js';
import { gpuSets, usableBytesOf } from './gpu-sets.js';
import { gpusAskedFor, type PlacementOptions } from './options.js';
import { DEFAULT_PRECISION, type Precision } from './precision.js';
import { backendOn, threadsOn, whyFewerThreads } from './processor.js';
import type { Backend } from './types.js';

/** Unless it is asked for, a further GPU is started for each so many seconds of work. */
const SECONDS_PER_GPU = 0.5;
/** The share of a device's free memory that a batch may take. */
export const BATCH_MEMORY_SHARE = 0.25;

export interface BatchNeeds {
  /** What one member's amplitudes take. */
  readonly stateBytes: number;
  /** The estimated time on one GPU, if the batch is to use GPUs. */
  readonly gpuSeconds?: number;
}

export interface BatchPlacement {
  readonly backend: Backend;
  readonly precision: Precision;
  readonly instructionSet: string;
  readonly threads: number;
  /** This process's GPUs, or the CPU as 0, and the memory that each job may take of one. */
  readonly devices: readonly { readonly id: number; readonly memoryBytes: number }[];
  /** The shared memory that a block may have on all the GPUs. */
  readonly sharedBytes: number;
}

export interface BatchPlacementChoice {
  readonly placement: BatchPlacement;
  readonly notices: readonly string[];
}

/** The survey must be there if the batch is to use GPUs. */
export function chooseForBatch(
  { gpuSeconds }: BatchNeeds,
  options: PlacementOptions,
  machine: Machine,
  instructionSet: string,
): BatchPlacementChoice {
  checkGpusExist(options, machine);
  const usable = gpuSeconds === undefined ? [] : usableGpus(machine);
  const wanted = gpusAskedFor(options) ?? Math.ceil((gpuSeconds ?? 0) / SECONDS_PER_GPU);
  const [gpus = []] = gpuSets({ ...options, gpus: Math.min(wanted, usable.length) }, usable);
  const backend = gpus.length > 0 ? 'cuda' : backendOn(machine.host);
  const rooms =
    gpus.length > 0
      ? gpus.map((gpu) => [gpu.id, usableBytesOf(gpu, options)])
      : [[0, machine.host.freeBytes]];
  const where = gpus.length > 0 ? plural(gpus.length, 'GPU') : 'the CPU';
  return {
    placement: {
      backend,
      precision: options.precision ?? DEFAULT_PRECISION,
      instructionSet,
      threads: threadsOn(machine.host, options),
      devices: rooms.map(([id, bytes]) => ({
        id,
        memoryBytes: Math.floor(Math.max(bytes, 0) * BATCH_MEMORY_SHARE),
      })),
      sharedBytes:
        gpus.length > 0 ? Math.min(...gpus.map(({ sharedBytes = 0 }) => sharedBytes)) : 0,
    },
    notices: whyFewerGpus(backend, options, machine)
      .map((reason) => `${reason}; running on ${where}`)
      .concat(whyFewerThreads(machine.host, options)),
  };
}
