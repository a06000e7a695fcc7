// The memory floor of some work: the bytes that it reads and writes, over the bandwidth of a copy.

import type { Gate } from '#internal/circuit/gate.js';
import type { Placement } from '#internal/devices/placement-types.js';
import { AMPLITUDE_BYTES } from '#internal/devices/precision.js';
import { count, firstBits } from '#internal/plan/bits.js';
import { planGates } from '#internal/plan/plan.js';
import type { Step } from '#internal/plan/steps.js';
import { scheduleSwap } from '#internal/plan/transfers.js';
import { submit } from '#internal/statevec/execute.js';
import { NO_DEVICE } from '#internal/statevec/forecast.js';
import { Store } from '#internal/statevec/store.js';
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
    await native.save(0, free, shards);
    const times = await repeat(repeats, () =>
      timeOnce(() => {
        for (let copy = 0; copy < copies; copy++) native.restore(0, free, shards);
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
): Promise<number> {
  return withStore(qubits, placement, (store) => {
    const plan = (some: readonly Gate[]) => {
      let amplitudes = 0;
      for (const step of planGates(some, store.layout, store.target)) {
        amplitudes += trafficOf(step, store);
      }
      return amplitudes;
    };
    plan(earlier);
    return plan(gates);
  });
}

/** Also binds the step, since only that shows whether a pass has anything to do. */
function trafficOf(step: Step, store: Store): number {
  const { layout, placement, stats } = store;
  const passes = stats.passes;
  submit(step, { ...store, native: NO_DEVICE });
  if (step.kind === 'clear') return step.shards.length * 2 ** count(step.region.free);
  if (step.kind === 'wide') {
    return 2 * step.shards.length * 2 ** (count(step.sets.free) + step.positions.length);
  }
  if (step.kind === 'swap') {
    return scheduleSwap(step, layout.localBits, layout.globalBits, placement.network)
      .flat()
      .reduce((sum, { free }) => sum + 4 * 2 ** count(free), 0);
  }
  if (step.kind !== 'pass' || stats.passes === passes) return 0;
  const written = step.shards.length * 2 ** (count(step.outer) + step.store.length);
  return written + written / 2 ** count(step.absent);
}

async function withStore(
  qubits: number,
  placement: Placement,
  use: (store: Store) => number | Promise<number>,
): Promise<number> {
  const store = await Store.allocate(qubits, placement);
  try {
    return await use(store);
  } finally {
    await store.native.dispose();
  }
}
