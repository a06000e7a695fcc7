// Which GPUs go together, and how long a state's work takes on them.

import { keepsToCpu, type PlacementOptions } from './options.js';
import { GPU_SPEEDS } from './speeds.js';
import type { Gpu, GpuSurvey } from './types.js';

/** What a GPU needs besides its shards. */
const GPU_RESERVE_BYTES = 256 * 2 ** 20;
/** Within `gpuMemory`, CUDA's context counts too. A very small limit loses a quarter. */
const CONTEXT_AND_RESERVE = { bytes: 768 * 2 ** 20, share: 0.25 };

/** The seconds to start a GPU, and those of the host for each gate and GPU. */
const HOST_SECONDS = { start: 0.3, gate: 0.5e-6 };
/** Of typical circuits: the rotations that a gate costs with its share of a pass, and the gates of a stage. */
const ROTATIONS_PER_GATE = 1.3;
const GATES_PER_STAGE = 200;
/** Overlap hides all but this share of the shorter of passes and exchanges. */
const UNHIDDEN_SHARE = 0.4;

/** What shards may take of a GPU. */
export function usableBytesOf(
  { freeBytes }: Pick<Gpu, 'freeBytes'>,
  { gpuMemory = Infinity }: Pick<PlacementOptions, 'gpuMemory'>,
): number {
  const { bytes, share } = CONTEXT_AND_RESERVE;
  const allowed = gpuMemory - Math.min(bytes, share * gpuMemory);
  return Math.max(Math.min(freeBytes - GPU_RESERVE_BYTES, allowed), 0);
}

/** The sets of GPUs that the options allow. Of those that have one size, the roomier come first. */
export function gpuSets(
  options: PlacementOptions,
  gpus: readonly Gpu[],
  nvLinks?: GpuSurvey['nvLinks'],
): Gpu[][] {
  if (keepsToCpu(options) || gpus.length === 0) return [];
  if (options.gpuIds) return [options.gpuIds.flatMap((id) => gpus.filter((gpu) => gpu.id === id))];
  const byRoom = gpus.toSorted((a, b) => b.freeBytes - a.freeBytes);
  // A context takes memory, which must not make a GPU that has none look roomier than the chosen.
  const openFirst = byRoom.toSorted((a, b) => Number(!a.isOpen) - Number(!b.isOpen));
  const islandOf = new Map(
    gpus.map(({ id }) => [
      id,
      gpus.find((other) => other.id === id || nvLinks?.[id]?.[other.id])!.id,
    ]),
  );
  const islands = [...new Set(openFirst.map(({ id }) => islandOf.get(id)))]
    .map((island) => openFirst.filter(({ id }) => islandOf.get(id) === island))
    .sort((a, b) => b.length - a.length);
  // Neighbouring shards trade most often, so linked GPUs follow one another.
  const inOrder = (set: Gpu[]) =>
    set.sort((a, b) => islandOf.get(a.id)! - islandOf.get(b.id)! || a.id - b.id);
  const setsOf = (count: number) => {
    const orders = [
      openFirst,
      byRoom,
      islands.flat(),
      ...islands.filter(({ length }) => length >= count),
    ];
    const sets = orders.map((order) => inOrder(order.slice(0, count)));
    return [...new Map(sets.map((set) => [set.map(({ id }) => id).join(), set])).values()];
  };
  if (options.gpus !== undefined) return setsOf(options.gpus);
  const most = Math.min(gpus.length, options.shards ?? Infinity);
  return Array.from({ length: most }, (_, index) => setsOf(index + 1)).flat();
}

/** The time for so many gates, where the fullest GPU has `bytes`, of which `hostBytes` are on the host. */
export function secondsOn(
  gpus: readonly Gpu[],
  nvLinks: GpuSurvey['nvLinks'],
  { gates, bytes, hostBytes = 0 }: { gates: number; bytes: number; hostBytes?: number },
): number {
  const { links, rotation, host } = GPU_SPEEDS;
  const sending = (from: Gpu) =>
    gpus.reduce(
      (sum, to) =>
        sum + (to === from ? 0 : 1 / links[nvLinks?.[from.id]?.[to.id] ? 'nvlink' : 'pcie']),
      0,
    );
  const exchange = ((bytes - hostBytes) / gpus.length) * Math.max(...gpus.map(sending));
  const moving = (gates / GATES_PER_STAGE) * (exchange + hostBytes / host);
  const passes = (gates * ROTATIONS_PER_GATE * bytes) / rotation;
  return (
    HOST_SECONDS.start * gpus.filter(({ isOpen }) => !isOpen).length +
    HOST_SECONDS.gate * gates * gpus.length +
    Math.max(moving, passes) +
    UNHIDDEN_SHARE * Math.min(moving, passes)
  );
}

/** The part of a placement that chooses the size of its tiles. */
export function leastSharedBytes(gpus: readonly (Gpu | undefined)[]): { sharedBytes?: number } {
  const sharedBytes = Math.min(...gpus.map((gpu) => gpu?.sharedBytes ?? Infinity));
  return sharedBytes < Infinity ? { sharedBytes } : {};
}
