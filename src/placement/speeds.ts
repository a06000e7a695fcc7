// How fast a placement's devices and links are taken to be. Only choices and estimates depend on it.

import type { LinkKind, Placement } from './types.js';

/** In bytes a second. */
export interface Speeds {
  /** Of one device's memory, reads and writes together. */
  readonly memory: number;
  /** One way: for a GPU or a CPU rank, and with `network` for a whole host. */
  readonly links: Readonly<Record<Exclude<LinkKind, 'memory'>, number>>;
  /** Between a GPU and pinned host memory, each way while both are busy. */
  readonly host: number;
  /** The state that a device takes through one rotation. */
  readonly rotation: number;
}

/** An H100, and the links that usually go with it, at the rates that copies reach. */
export const GPU_SPEEDS: Speeds = {
  memory: 3e12,
  links: { nvlink: 370e9, pcie: 12e9, staged: 36e9, network: 50e9 },
  host: 34e9,
  rotation: 54e12,
};
/** One direction alone is this much faster. */
export const ONE_WAY_GAIN = 1.5;

/** One core, whose memory is that of a host up to so many of them. */
const CORE = { memory: 25e9, rotation: 190e9, mostForMemory: 8 };
const WASM_SLOWDOWN = 4;

export function speedsOf({ backend, threads }: Pick<Placement, 'backend' | 'threads'>): Speeds {
  if (backend === 'cuda') return GPU_SPEEDS;
  return {
    ...GPU_SPEEDS,
    memory: CORE.memory * Math.min(threads, CORE.mostForMemory),
    links: { ...GPU_SPEEDS.links, staged: 3e9, network: 1.25e9 },
    rotation: (CORE.rotation * threads) / (backend === 'wasm' ? WASM_SLOWDOWN : 1),
  };
}

/** A number that shards share if one device runs their passes. */
export function processorOf(
  { ranks, backend, hosts, shardDevices }: Placement,
  shard: number,
): number {
  if (ranks) return ranks.processors[shard];
  return backend !== 'cuda' ? (hosts?.[shard] ?? 0) : shardDevices[shard];
}

export function linkBetween(placement: Placement, a: number, b: number): LinkKind {
  const { hosts, ranks, shardDevices, nvLinks } = placement;
  if (hosts && hosts[a] !== hosts[b]) return 'network';
  if (ranks) return ranks.owners[a] === ranks.owners[b] ? 'memory' : ranks.link;
  if (shardDevices[a] === shardDevices[b]) return 'memory';
  return nvLinks?.[shardDevices[a]]?.[shardDevices[b]] ? 'nvlink' : 'pcie';
}

/** Whether an exchange may cross one. The pages of one process change places without any. */
export function hasLinkWithinHost(placement: Placement): boolean {
  const { shardDevices, inHost, ranks } = placement;
  const links = shardDevices.slice(1).map((_, at) => linkBetween(placement, at, at + 1));
  return (!inHost || !!ranks) && links.some((link) => link !== 'memory' && link !== 'network');
}

/** The share of the shards that are in host memory. */
export function hostShareOf({ inHost = [false] }: Pick<Placement, 'inHost'>): number {
  return inHost.filter(Boolean).length / inHost.length;
}
