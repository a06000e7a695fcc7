// The planner for a placement: its kernels' shapes, and what its links cost.

import { instructionSetOf } from '../devices/native-state.js';
import {
  hostShareOf,
  linkBetween,
  processorOf,
  speedsOf,
  type Speeds,
} from '../placement/speeds.js';
import type { Placement } from '../placement/types.js';
import { bit, maskOf, range } from '../plan/bits.js';
import { Layout } from '../plan/layout.js';
import { Planner } from '../plan/planner.js';
import { cpuTarget, gpuTarget, type LinkCosts } from '../plan/target.js';
import { engineFor } from '../platform/index.js';

/** A planner for |0...0> and the kernels that will run. It needs no device. */
export function plannerFor(qubits: number, placement: Placement): Planner {
  const { backend, precision, threads, shardDevices, network, inHost } = placement;
  const shape = engineFor(backend).tileShape({
    backend,
    precision,
    instructionSet: instructionSetOf(placement),
  });
  const target =
    backend === 'cuda'
      ? gpuTarget(shape, placement.sharedBytes)
      : cpuTarget(shape, qubits, threads);
  const layout = new Layout(qubits, Math.log2(shardDevices.length), inHost !== undefined);
  const links = linkCostsOf(placement, speedsOf(placement));
  return new Planner(layout, links ? { ...target, links } : target, network);
}

/** Nothing, if one device of one process holds all the shards. */
function linkCostsOf(placement: Placement, speeds: Speeds): LinkCosts | undefined {
  const { shardDevices, hosts = [0], inHost, ranks } = placement;
  const shards = range(shardDevices.length);
  const last = shards.length - 1;
  if (!inHost && shards.every((shard) => linkBetween(placement, shard, last) === 'memory'))
    return undefined;
  const processors = new Set(shards.map((shard) => processorOf(placement, shard))).size;
  const secondsPerByte = (a: number, b: number) => {
    const link = linkBetween(placement, a, b);
    // In one process, pages change places for nothing.
    if (inHost && (!ranks || link === 'memory')) return 0;
    if (link === 'memory') return 2 / speeds.memory;
    // A host's devices share its link to the network.
    return (link === 'network' ? processors / hostCount : 1) / speeds.links[link];
  };
  const hostCount = new Set(hosts).size;
  const meanOver = (at: number, valueOf: (a: number, b: number) => number) =>
    shards.reduce((sum, shard) => sum + valueOf(shard, shard ^ bit(at)), 0) / shards.length;
  const bits = range(Math.log2(shards.length));
  /** The bits across which `placeOf` differs for more than this share of the shards. */
  const choosing = (placeOf: (shard: number) => number, share: number) =>
    maskOf(bits.filter((at) => meanOver(at, (a, b) => Number(placeOf(a) !== placeOf(b))) > share));
  return {
    exchange: bits.map((at) => speeds.rotation * meanOver(at, secondsPerByte)),
    deviceBits: choosing((shard) => processorOf(placement, shard), 0.5),
    hostBits: choosing((shard) => hosts[shard] ?? hosts[0], 0),
    // Between CPU ranks of one host, a transfer is a copy that takes its cores from the passes.
    overlaps: !inHost && (placement.backend === 'cuda' || hostCount > 1),
    trip: (speeds.rotation * hostShareOf(placement)) / speeds.host,
  };
}
