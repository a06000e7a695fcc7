// Placement for `qsim plan`, which need not be on the machine at hand.

import { ArgumentError, OutOfMemoryError } from '../errors.js';
import { checkCount } from '../options.js';
import { asksForCuda, type Machine } from '../placement/candidates.js';
import { choosePlacement, needsGpuSurvey, type PlacementChoice } from '../placement/choose.js';
import {
  MAX_SHARDS,
  checkPlacementOptions,
  gpusAskedFor,
  keepsToCpu,
  shardsToCover,
} from '../placement/options.js';
import type { PlacementOptions } from '../placement/options.js';
import { hostFor, joinRanks, surveyGpus, surveyHost } from '../platform/index.js';
import { plural } from '../wording.js';

/** More than the largest state needs. */
const AMPLE_BYTES = 2 ** 64;

/** The options for a state on so many hosts, each of which has at least a GPU or a shard. */
export function overHosts(options: PlacementOptions, hosts: number): PlacementOptions {
  checkCount('--hosts', hosts, MAX_SHARDS);
  const name = keepsToCpu(options) ? 'shards' : 'gpus';
  const asked = name === 'gpus' ? gpusAskedFor(options) : options.shards;
  if (asked === undefined)
    return { ...options, [name]: name === 'gpus' ? hosts : shardsToCover(hosts) };
  if (asked >= hosts) return options;
  throw new ArgumentError(
    `\`${name}: ${asked}\` is too few for ${hosts} hosts. It counts those of all hosts.`,
  );
}

/**
 * Where `place` would put a state. If this machine lacks the GPUs or the memory for it, this is
 * where it would go on a machine that had them, and a notice says so. The GPUs of such a machine, and
 * of each of several `hosts`, are behind an NVSwitch.
 */
export async function placeAnywhere(
  qubits: number,
  options: PlacementOptions,
  { hosts = 1, gates }: { hosts?: number; gates?: number } = {},
): Promise<PlacementChoice> {
  checkPlacementOptions(options);
  const job = hosts === 1 && (await joinRanks(options.mpi));
  if (job) return (await import('./ranks/place.js')).placeAcrossRanks(job, qubits, options);
  const host = hostFor(options.backend, surveyHost());
  const onHypotheticalMachine = (ids: readonly number[], ...notices: string[]): PlacementChoice => {
    const gpus = ids.map((id) => ({
      id,
      name: '',
      uuid: '',
      freeBytes: AMPLE_BYTES,
      totalBytes: AMPLE_BYTES,
      nvLinkEnd: 'switch' as const,
    }));
    const linked: boolean[] = [];
    const nvLinks: boolean[][] = [];
    for (const id of ids) [linked[id], nvLinks[id]] = [true, linked];
    const machine: Machine = {
      host: { ...host, freeBytes: AMPLE_BYTES },
      survey: { gpus, peerAccess: nvLinks, nvLinks },
    };
    // The hosts have equal shares of the shards, so their memory counts as that of one.
    const hostMemory = options.hostMemory && options.hostMemory * hosts;
    const choice = choosePlacement(qubits, { ...options, hostMemory }, machine, gates);
    return { placement: choice.placement, notices: [...notices, ...choice.notices] };
  };

  const count = gpusAskedFor(options) ?? 1;
  const wanted = options.gpuIds ?? Array.from({ length: count }, (_, id) => id);
  if (hosts > 1) {
    const { placement, notices } = onHypotheticalMachine(wanted);
    const { backend, shardDevices } = placement;
    const hostOf = (device: number, shard: number) =>
      Math.floor(
        hosts * (backend !== 'cuda' ? shard / shardDevices.length : wanted.indexOf(device) / count),
      );
    return { placement: { ...placement, hosts: shardDevices.map(hostOf) }, notices };
  }
  const survey = needsGpuSurvey(qubits, options, host) ? await surveyGpus() : undefined;
  const present = survey?.gpus.map((gpu) => gpu.id) ?? [];
  if (asksForCuda(options) && !wanted.every((id) => present.includes(id))) {
    const found = plural(present.length, 'GPU');
    return onHypotheticalMachine(
      wanted,
      `this machine has ${found}; planning for one that has those asked for`,
    );
  }
  try {
    return choosePlacement(qubits, options, { host, survey }, gates);
  } catch (error) {
    if (!(error instanceof OutOfMemoryError)) throw error;
    const refusal = error.message.replace(/\n\s*/g, ' ');
    return onHypotheticalMachine(present, `planning as if there were room: ${refusal}`);
  }
}
