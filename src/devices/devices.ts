// What this machine has to offer: the library's `devices` and the command of that name.

import { ArgumentError } from '../errors.js';
import { checkOptionNames } from '../options.js';
import { usableGpus, type Machine } from '../placement/candidates.js';
import { chooseNetwork } from '../placement/network.js';
import { checkPlacementOptions, type PlacementOptions } from '../placement/options.js';
import type { Precision } from '../placement/precision.js';
import { mostQubits } from '../placement/too-large.js';
import {
  describeProcessor,
  explainWasm,
  hostFor,
  joinRanks,
  openGpus,
  surveyGpus,
  surveyHost,
} from '../platform/index.js';
import type { Network } from '../sharding.js';
import { describeValue } from '../wording.js';
import { measureBandwidth, type Bandwidth } from './bandwidth.js';
import { connectGpus } from './links.js';
import { warnOf } from './place.js';
import type { RankInfo } from './ranks/ring.js';

/** What to look at besides the devices themselves. */
export interface DevicesOptions {
  /** Also time and verify copies between the host and each GPU, and between every two GPUs. */
  readonly bandwidth?: boolean;
  /** Under an MPI launcher, `auto` describes the ranks too, and all of them must make the call. */
  readonly mpi?: PlacementOptions['mpi'];
}

/** One GPU, or the CPU. */
export interface DeviceInfo {
  /** `cuda:N` or `cpu`, as in a state's `shards`. */
  readonly device: string;
  readonly name: string;
  readonly freeBytes: number;
  readonly totalBytes: number;
  /** The largest state that fits on this device alone, as things are now. */
  readonly maxQubits: Record<Precision, number>;
  readonly uuid?: string;
  /** Where a GPU's NVLinks end, if it has some and NVML is there to say. */
  readonly nvLinkEnd?: 'switch' | 'gpus';
  /** Why a GPU cannot be used. */
  readonly problem?: string;
}

/** A machine, as `qsim devices --json` prints it. */
export interface DevicesReport {
  /** The GPUs in order of their numbers, then the CPU. */
  readonly devices: DeviceInfo[];
  /** `peerAccess[a][b]`: kernels on GPU a can reach the memory of GPU b. */
  readonly peerAccess: boolean[][];
  /** The model that `auto` takes for a state on all the GPUs. */
  readonly network: Network;
  /** The largest state that fits on the GPUs together. Absent if there are none. */
  readonly maxQubitsOnGpus?: Record<Precision, number>;
  /** The same with shards in host memory too. */
  readonly maxQubitsWithHost?: Record<Precision, number>;
  /** Why there are no GPUs, if there are none. */
  readonly cudaUnavailable?: string;
  readonly bandwidth?: Bandwidth;
  /** Under an MPI launcher. All else is then about the host of rank 0. */
  readonly ranks?: RankInfo[];
}

/** Describes the machine's devices as they are now. It starts CUDA. */
export async function devices(options: DevicesOptions = {}): Promise<DevicesReport> {
  checkOptionNames(options, ['bandwidth', 'mpi']);
  const { bandwidth = false, mpi } = options;
  checkPlacementOptions({ mpi });
  if (typeof bandwidth !== 'boolean') {
    throw new ArgumentError(`bandwidth must be true or false, not ${describeValue(bandwidth)}.`);
  }
  return describeDevices({ bandwidth, mpi }, warnOf);
}

/** `devices`, for a caller that reports notices itself. */
export async function describeDevices(
  { bandwidth = false, mpi }: DevicesOptions,
  notify: (notices: readonly string[]) => void,
  signal?: AbortSignal,
): Promise<DevicesReport> {
  const job = await joinRanks(mpi);
  if (!job) return describeHost(bandwidth, notify, signal);
  const ranks = await (await import('./ranks/ring.js')).describeRanks(job, bandwidth);
  const own = job.rank === 0 ? await describeHost(bandwidth, notify, signal) : undefined;
  const [report] = await job.channel.gather(own);
  return { ...report!, ranks };
}

async function describeHost(
  withBandwidth: boolean,
  notify: (notices: readonly string[]) => void,
  signal?: AbortSignal,
): Promise<DevicesReport> {
  notify(explainWasm('auto'));
  const found = await surveyGpus({ thorough: true });
  const survey = await openGpus(
    found,
    found.gpus.map(({ id }) => id),
  );
  const machine = { host: hostFor('auto', surveyHost()), survey };
  const usable = usableGpus(machine).map((gpu) => gpu.id);
  const report = {
    devices: [
      ...survey.gpus.map(({ id, name, uuid, freeBytes, totalBytes, nvLinkEnd, problem }) => ({
        device: `cuda:${id}`,
        name,
        uuid,
        freeBytes,
        totalBytes,
        ...(nvLinkEnd && { nvLinkEnd }),
        ...(problem && { problem }),
        maxQubits: usable.includes(id)
          ? maxQubits({ gpuIds: [id], hostMemory: 0 }, machine)
          : { f32: 0, f64: 0 },
      })),
      {
        device: 'cpu',
        ...describeProcessor(),
        freeBytes: machine.host.freeBytes,
        maxQubits: maxQubits({ backend: 'cpu' }, machine),
      },
    ],
    peerAccess: survey.peerAccess.map((row) => [...row]),
    network: chooseNetwork(usable, survey),
    ...(usable.length > 0
      ? {
          maxQubitsOnGpus: maxQubits({ backend: 'cuda', hostMemory: 0 }, machine),
          maxQubitsWithHost: maxQubits({ backend: 'cuda' }, machine),
        }
      : { cudaUnavailable: survey.unavailable ?? survey.gpus[0].problem }),
  };
  if (!withBandwidth) return report;
  notify(await connectGpus(usable));
  return { ...report, bandwidth: await measureBandwidth(survey.gpus, signal) };
}

function maxQubits(options: PlacementOptions, machine: Machine): Record<Precision, number> {
  const most = (precision: Precision) => mostQubits({ ...options, precision }, machine);
  return { f32: most('f32'), f64: most('f64') };
}
