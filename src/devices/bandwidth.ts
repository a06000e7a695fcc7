import type { Gpu } from '../placement/types.js';
import { loadAddon, rethrowNative, type CopySpeed } from '../platform/index.js';

/** The addon's number for the host. */
const HOST = -1;
/** Well beyond a GPU's cache. A copy that involves the host or a link is slow enough with less. */
const COPY_BYTES = { withinGpu: 2 ** 28, betweenDevices: 2 ** 26 };

/** The speed of copies, by GPU number. An entry is null where a GPU cannot be used. */
export interface Bandwidth {
  readonly fromHost: (CopySpeed | null)[];
  readonly toHost: (CopySpeed | null)[];
  /** `peers[a][b]` is from GPU a to GPU b, and `peers[a][a]` is within GPU a. */
  readonly peers: (CopySpeed | null)[][];
}

/** Times the driver's copies of `bytes` between two GPUs or within one, and checks what arrived. */
export function measureCopy(from: number, to: number, bytes: number): Promise<CopySpeed> {
  return loadAddon().measureCopy(from, to, bytes).catch(rethrowNative);
}

/** Measures one copy at a time, so that each has the machine to itself. */
export async function measureBandwidth(
  gpus: readonly Gpu[],
  signal?: AbortSignal,
): Promise<Bandwidth> {
  const measure = async (from: number, to: number) => {
    signal?.throwIfAborted();
    const ends = gpus.filter((gpu) => gpu.id === from || gpu.id === to);
    if (ends.some((gpu) => gpu.problem !== undefined)) return null;
    const room = 2 ** Math.floor(Math.log2(Math.min(...ends.map((gpu) => gpu.freeBytes)) / 4));
    const wanted = from === to ? COPY_BYTES.withinGpu : COPY_BYTES.betweenDevices;
    return measureCopy(from, to, Math.max(Math.min(wanted, room), 8));
  };
  const bandwidth: Bandwidth = { fromHost: [], toHost: [], peers: [] };
  for (const { id } of gpus) {
    bandwidth.fromHost.push(await measure(HOST, id));
    bandwidth.toHost.push(await measure(id, HOST));
    const row = [];
    for (const peer of gpus) row.push(await measure(id, peer.id));
    bandwidth.peers.push(row);
  }
  return bandwidth;
}
