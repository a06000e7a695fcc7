import type { Gate } from '#internal/circuit/gates.js';
import type { Placement } from '#internal/placement/types.js';
import { readScattered } from '#internal/statevec/access.js';
import { sampleIndices } from '#internal/statevec/observe/sample.js';
import { ShardedState } from '#internal/statevec/sharded-state.js';
import { denseCircuit } from './dense-state.js';
import { countTraffic, floorOf, type Floor } from './floor.js';
import { gatesOf } from './gates-of.js';
import { repeat, timeOnce, timingOf, type Repeats, type Timing } from './repeat.js';
import type { BasisChoice, Workload } from './workloads.js';

export const STARTS = ['zero', 'dense'] as const;
export type Start = (typeof STARTS)[number];

export const START_NAMES: Readonly<Record<Start, string>> = {
  zero: '|0…0⟩',
  dense: 'a dense state',
};

/** One circuit's time from one start. */
export interface Measurement extends Timing, Floor {
  readonly circuit: string;
  readonly basis: BasisChoice;
  readonly start: Start;
  readonly qubits: number;
  readonly gates: number;
  readonly passes: number;
  readonly exchanges: number;
}

export function denseGates(qubits: number): Gate[] {
  return gatesOf(denseCircuit(qubits));
}

export async function withShardedState<Result>(
  qubits: number,
  placement: Placement,
  use: (sharded: ShardedState) => Promise<Result>,
): Promise<Result> {
  const sharded = await ShardedState.allocate(qubits, placement);
  try {
    return await use(sharded);
  } finally {
    await sharded.dispose();
  }
}

/** The same place for a state that may be too small for all its shards. */
export function narrowed(placement: Placement, qubits: number): Placement {
  const [shardDevices, inHost] = [
    placement.shardDevices.slice(0, 2 ** qubits),
    placement.inHost?.slice(0, 2 ** qubits),
  ];
  return { ...placement, shardDevices, inHost };
}

/**
 * The wall time of a circuit on an allocated state. Every run plans anew. From |0...0> the time
 * includes the reset.
 */
export async function measure(
  { name, basis, qubits, gates }: Workload,
  start: Start,
  placement: Placement,
  repeats: Repeats,
): Promise<Measurement> {
  const dense = denseGates(qubits);
  const runs = await withShardedState(qubits, placement, async (sharded) => {
    // The host hands out memory when it is first touched, which belongs to allocation.
    await sharded.apply(dense);
    return repeat(repeats, async () => {
      const resetMs = await timeOnce(() => Promise.resolve(sharded.reset()));
      if (start === 'dense') await sharded.apply(dense);
      const before = { ...sharded.stats };
      const applyMs = await timeOnce(() => sharded.apply(gates));
      return {
        ms: applyMs + (start === 'zero' ? resetMs : 0),
        passes: sharded.stats.passes - before.passes,
        exchanges: sharded.stats.exchanges - before.exchanges,
      };
    });
  });
  const traffic = countTraffic(qubits, start === 'dense' ? dense : [], gates, placement);
  return {
    circuit: name,
    basis,
    start,
    qubits,
    gates: gates.length,
    ...runs[0],
    ...timingOf(runs.map(({ ms }) => ms)),
    ...(await floorOf(traffic, qubits, placement, repeats)),
  };
}

/** Amplitudes from |0...0> to compare with a peer's, as re, im, re, im, ... */
export function probeAmplitudes(
  { qubits, gates }: Workload,
  placement: Placement,
): Promise<{ indices: number[]; amplitudes: number[] }> {
  return withShardedState(qubits, placement, async (sharded) => {
    await sharded.apply(gates);
    // Sampled indices have large amplitudes, so the comparison is never one of zeros.
    const sampled = await sampleIndices(sharded, 13, 1);
    const indices = [...new Set([0, 1, 2 ** qubits - 1, ...sampled])];
    return { indices, amplitudes: [...(await readScattered(sharded, indices))] };
  });
}
