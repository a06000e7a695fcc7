// The memory floor of some work: the bytes that it reads and writes, over the bandwidth of a copy.
//
// The copy runs on the same devices and threads. Its source and destination together are as large
// as the state, up to 2^29 amplitudes, so a state that fits in a cache is held to that cache's
// speed. A CPU may read a copy's destination before writing it, which a pass in place is spared, so
// a time can lie below its floor. Exchanges count at the speed of memory, though a link is slower.

import type { Gate } from '#internal/circuit/gates.js';
import { AMPLITUDE_BYTES } from '#internal/placement/precision.js';
import type { Placement } from '#internal/placement/types.js';
import { count, firstBits } from '#internal/plan/bits.js';
import { transfersOf } from '#internal/plan/exchange/transfers.js';
import { plannerFor } from '#internal/statevec/planner-for.js';
import { ShardedState } from '#internal/statevec/sharded-state.js';
import { repeat, timeOnce, type Repeats } from './repeat.js';
import { median } from './statistics.js';

export interface Floor {
  /** Reads and writes together. */
  readonly bytes: number;
  /** That of a copy, whose reads and writes both count. */
  readonly gigabytesPerSecond: number;
  readonly floorMs: number;
}

/** A copy of 2^this amplitudes is far larger than any cache, and far longer than a launch. */
const LARGE_COPY_BITS = 28;
const MOST_COPIES_IN_A_ROW = 16;

const bandwidths = new Map<string, number>();

/** The floor for moving `amplitudes` of a state. Its memory must be free, for measuring a copy. */
export async function floorOf(
  amplitudes: number,
  qubits: number,
  placement: Placement,
  repeats: Repeats,
): Promise<Floor> {
  if (placement.inHost) {
    // The copy is within a GPU, between two shards.
    qubits = Math.max(qubits - Math.log2(placement.inHost.length), 1) + 1;
    placement = {
      ...placement,
      inHost: undefined,
      shardDevices: placement.shardDevices.slice(0, 1),
    };
  }
  const key = JSON.stringify([qubits, placement]);
  const gigabytesPerSecond = bandwidths.get(key) ?? (await measureCopy(qubits, placement, repeats));
  bandwidths.set(key, gigabytesPerSecond);
  const bytes = amplitudes * AMPLITUDE_BYTES[placement.precision];
  return { bytes, gigabytesPerSecond, floorMs: bytes / gigabytesPerSecond / 1e6 };
}

/** Source and destination are half a state each, so they fit where it does, caches included. */
function measureCopy(qubits: number, placement: Placement, repeats: Repeats): Promise<number> {
  const shards = Float64Array.from(placement.shardDevices.keys());
  const bits = Math.max(Math.min(qubits - 1, LARGE_COPY_BITS), Math.log2(shards.length), 1);
  const copies = Math.min(2 ** (LARGE_COPY_BITS + 1 - bits), MOST_COPIES_IN_A_ROW);
  return withStore(bits, placement, async (store) => {
    const { native, layout } = store;
    const free = firstBits(layout.localBits);
    native.clear(free, 0, shards);
    await native.copyOut(0, free, shards);
    const times = await repeat(repeats, () =>
      timeOnce(() => {
        for (let copy = 0; copy < copies; copy++) native.copyBack(0, free, shards);
        return store.synchronize();
      }),
    );
    const bytes = 2 * copies * 2 ** layout.wires * AMPLITUDE_BYTES[placement.precision];
    return bytes / median(times) / 1e6;
  });
}

/** The amplitudes that `gates` read and write after `earlier` ones. They are planned, not run. */
export function countTraffic(
  qubits: number,
  earlier: readonly Gate[],
  gates: readonly Gate[],
  placement: Placement,
): number {
  const planner = plannerFor(qubits, placement);
  const plan = (some: readonly Gate[]) => {
    let amplitudes = 0;
    for (const { swap, passes } of planner.gates(some)) {
      const exchange = swap ? transfersOf(swap, planner.layout, placement.network) : [];
      for (const { free } of exchange.flat()) amplitudes += 4 * 2 ** count(free);
      for (const { read, written } of passes) amplitudes += read + written;
    }
    return amplitudes;
  };
  plan(earlier);
  return plan(gates);
}

async function withStore(
  qubits: number,
  placement: Placement,
  use: (store: ShardedState) => number | Promise<number>,
): Promise<number> {
  const store = await ShardedState.allocate(qubits, placement);
  try {
    return await use(store);
  } finally {
    await store.native.dispose();
  }
}
