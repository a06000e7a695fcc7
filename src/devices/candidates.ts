import type { Host } from './host.js';
import { gpusAskedFor, shardsToCover, type PlacementOptions } from './options.js';
import type { Gpu, GpuSurvey, Placement, Precision } from './placement-types.js';

export const DEFAULT_PRECISION: Precision = 'f64';
export const AMPLITUDE_BYTES: Readonly<Record<Precision, number>> = { f32: 8, f64: 16 };

/** A shard with fewer amplitudes is padded to this many. */
const SMALLEST_SHARD = 2 ** 13;
/** What a GPU needs besides its shards. */
const GPU_RESERVE_BYTES = 256 * 2 ** 20;
/** The share of the host's free memory that is left for page tables, plans and results. */
const HOST_RESERVE_SHARE = 0.01;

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

/** One way to lay a state on devices, which may or may not fit. */
export interface Candidate extends Pick<Placement, 'backend' | 'shardDevices'> {
  readonly loads: readonly Load[];
}

export function fits(candidate: Candidate): boolean {
  return candidate.loads.every((load) => load.neededBytes <= load.usableBytes);
}

/** The shards that the options call for, before a small state reduces them. */
export function shardsAskedFor(options: PlacementOptions, gpus = 1): number {
  return options.shards ?? shardsToCover(gpusAskedFor(options) ?? gpus);
}

/** The ways that the options allow on this machine, fastest first. */
export function candidates(
  qubits: number,
  options: PlacementOptions,
  machine: Machine,
): Candidate[] {
  const layOut = (backend: Candidate['backend'], devices: Omit<Load, 'neededBytes'>[]) => {
    const shards = Math.min(shardsAskedFor(options, devices.length), 2 ** qubits);
    const shardBytes =
      Math.max(2 ** qubits / shards, SMALLEST_SHARD) *
      AMPLITUDE_BYTES[options.precision ?? DEFAULT_PRECISION];
    const used = devices.slice(0, shards);
    const shardDevices = Array.from(
      { length: shards },
      (_, shard) => used[Math.floor((shard * used.length) / shards)].device,
    );
    const loads = used.map((entry) => ({
      ...entry,
      neededBytes: shardBytes * shardDevices.filter((device) => device === entry.device).length,
    }));
    return { backend, shardDevices, loads };
  };

  const onGpus = gpuSets(options, machine.survey?.gpus ?? []).map((gpus) =>
    layOut(
      'cuda',
      gpus.map((gpu) => ({
        device: gpu.id,
        usableBytes: Math.max(gpu.freeBytes - GPU_RESERVE_BYTES, 0),
      })),
    ),
  );
  if (onGpus.length > 0 && asksForCuda(options)) return onGpus;
  const usableBytes = machine.host.freeBytes * (1 - HOST_RESERVE_SHARE);
  return [...onGpus, layOut('cpu', [{ device: 0, usableBytes }])];
}

export function asksForCuda(options: PlacementOptions): boolean {
  return options.backend === 'cuda' || gpusAskedFor(options) !== undefined;
}

/** The sets of GPUs to try. Left to choose, fewer come first, since they exchange less. */
function gpuSets(options: PlacementOptions, gpus: readonly Gpu[]): Gpu[][] {
  if (options.backend === 'cpu' || gpus.length === 0) return [];
  if (options.gpuIds) return [options.gpuIds.flatMap((id) => gpus.filter((gpu) => gpu.id === id))];
  const roomiest = (count: number) =>
    gpus
      .toSorted((a, b) => b.freeBytes - a.freeBytes)
      .slice(0, count)
      .sort((a, b) => a.id - b.id);
  if (options.gpus !== undefined) return [roomiest(options.gpus)];
  const most = Math.min(gpus.length, options.shards ?? Infinity);
  return Array.from({ length: most }, (_, index) => roomiest(index + 1));
}
