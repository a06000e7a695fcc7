import { MIN_LOCAL_BITS } from '../sharding.js';
import { dealShards } from './deal-shards.js';
import { gpuSets, secondsOn, usableBytesOf } from './gpu-sets.js';
import { pageOut, pinnableBytes } from './host-shards.js';
import { MAX_SHARDS, gpusAskedFor, shardsToCover, type PlacementOptions } from './options.js';
import { AMPLITUDE_BYTES, DEFAULT_PRECISION } from './precision.js';
import type { Gpu, GpuSurvey, Host, Placement } from './types.js';

/** A shard with fewer amplitudes is padded to this many. */
export const MIN_SHARD = 2 ** MIN_LOCAL_BITS;
/** The work that a state is placed for, if that is not known. */
const USUAL_GATES = 5000;
/** The share of the host's free memory that is left for page tables, plans and results. */
export const HOST_RESERVE_SHARE = 0.01;
/** With 3 or 6 GPUs, the fewest shards would leave one with as much as if there were 2 or 4. */
const FINER_FOR_ODD_COUNTS = 4;
/** For a state that does not fit otherwise, each GPU may get up to about this many shards. */
const FINEST = 16;

/** A machine, real or only described. */
export interface Machine {
  readonly host: Host;
  /** Absent if CUDA was not started. */
  readonly survey?: GpuSurvey;
}

/** What one device would have to hold, and what it can. */
export interface Load {
  readonly device: number;
  readonly neededBytes: number;
  readonly usableBytes: number;
}

type Room = Omit<Load, 'neededBytes'>;

/** One way to lay a state on devices, which may or may not fit. */
export interface Candidate extends Pick<Placement, 'shardDevices' | 'inHost'> {
  readonly backend: 'cpu' | 'cuda';
  /** One with shards in host memory is made only if it fits, and has none. */
  readonly loads: readonly Load[];
}

export function fits(candidate: Candidate): boolean {
  return candidate.loads.every((load) => load.neededBytes <= load.usableBytes);
}

/** The shards that the options call for, before a small state reduces them. */
export function shardsAskedFor(options: PlacementOptions, gpus = 1): number {
  return options.shards ?? shardsToCover(gpusAskedFor(options) ?? gpus);
}

/**
 * The ways that the options allow on this machine, in order of preference: on GPUs, the fastest for so
 * many gates first; then with the host's help; and then on the CPU.
 */
export function candidates(
  qubits: number,
  options: PlacementOptions,
  machine: Machine,
  gates = USUAL_GATES,
): Candidate[] {
  const amplitudeBytes = AMPLITUDE_BYTES[options.precision ?? DEFAULT_PRECISION];
  const layOut = (backend: Candidate['backend'], rooms: Room[]): Candidate => {
    const inShards = (shards: number) => ({
      backend,
      ...deal(shards, Math.max(2 ** qubits / shards, MIN_SHARD) * amplitudeBytes, rooms),
    });
    const [first, ...finer] = shardCounts(qubits, options, rooms.length);
    const room = rooms.reduce((sum, { usableBytes }) => sum + usableBytes, 0);
    let candidate = inShards(first);
    for (const shards of finer) {
      if (fits(candidate) || room < 2 ** qubits * amplitudeBytes) break;
      candidate = inShards(shards);
    }
    return candidate;
  };
  const nvLinks = machine.survey?.nvLinks;
  const sets = gpuSets(options, usableGpus(machine), nvLinks);
  const roomsOf = (gpus: Gpu[]) =>
    gpus.map((gpu) => ({ device: gpu.id, usableBytes: usableBytesOf(gpu, options) }));

  const onGpus = sets.map((gpus) => {
    const candidate = layOut('cuda', roomsOf(gpus));
    const bytes = Math.max(...candidate.loads.map((load) => load.neededBytes));
    return { candidate, gpus, work: { gates, bytes } };
  });
  const hostRoom = pinnableBytes(machine.host.freeBytes, options);
  const withHost = (onGpus.some(({ candidate }) => fits(candidate)) ? [] : sets).flatMap((gpus) => {
    const workers = roomsOf(gpus).map((room) => ({ ...room, host: 0 }));
    const paging = pageOut(qubits, options, workers, [hostRoom]);
    if (!paging) return [];
    const { counts, inHost } = paging;
    const shardDevices = counts.flatMap((count, at) => Array<number>(count).fill(gpus[at].id));
    const [bytes, hostBytes] = [2 ** qubits * amplitudeBytes, paging.hostBytes].map(
      (all) => all / counts.length,
    );
    const candidate: Candidate = { backend: 'cuda', shardDevices, inHost, loads: [] };
    return { candidate, gpus, work: { gates, bytes, hostBytes } };
  });
  const ordered = [onGpus, withHost].flatMap((group) =>
    group
      .map(({ candidate, gpus, work }) => ({
        candidate,
        seconds: group.length > 1 ? secondsOn(gpus, nvLinks, work) : 0,
      }))
      .sort((a, b) => a.seconds - b.seconds)
      .map(({ candidate }) => candidate),
  );
  if (ordered.length > 0 && asksForCuda(options)) return ordered;
  const usableBytes = machine.host.freeBytes * (1 - HOST_RESERVE_SHARE);
  return [...ordered, layOut('cpu', [{ device: 0, usableBytes }])];
}

export function usableGpus({ survey }: Machine): Gpu[] {
  return survey?.gpus.filter((gpu) => gpu.problem === undefined) ?? [];
}

export function asksForCuda(options: PlacementOptions): boolean {
  return options.backend === 'cuda' || gpusAskedFor(options) !== undefined;
}

/** The numbers of shards to try on so many devices, fewest first, since they exchange less. */
export function shardCounts(qubits: number, options: PlacementOptions, devices: number): number[] {
  const fewest = Math.min(shardsAskedFor(options, devices), 2 ** qubits);
  if (options.shards !== undefined || devices === 1) return [fewest];
  const cover = shardsToCover(devices);
  const most = Math.min(FINEST * cover, 2 ** qubits / MIN_SHARD, MAX_SHARDS);
  const isOdd = devices !== cover && devices >= (gpusAskedFor(options) ?? 0);
  const counts = [Math.max(fewest, isOdd ? Math.min(FINER_FOR_ODD_COUNTS * cover, most) : 1)];
  for (let shards = 2 * counts[0]; shards <= most; shards *= 2) counts.push(shards);
  return counts;
}

/** Neighbouring shards share a device. */
function deal(shards: number, shardBytes: number, rooms: Room[]): Omit<Candidate, 'backend'> {
  const used = rooms.slice(0, shards);
  const counts = dealShards(
    shards,
    used.map((room) => room.usableBytes),
  );
  return {
    shardDevices: used.flatMap(({ device }, index) => Array<number>(counts[index]).fill(device)),
    loads: used.map((room, index) => ({ ...room, neededBytes: shardBytes * counts[index] })),
  };
}
