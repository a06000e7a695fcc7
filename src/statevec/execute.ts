// Binds a plan's steps and hands them to the devices, while the planner works on the next.

import { sizeOf } from '../circuit/matrix.js';
import type { NativeState } from '../devices/native.js';
import { AMPLITUDE_BYTES, newAmplitudes } from '../devices/precision.js';
import { bindPass, bindWaiting } from '../plan/bind.js';
import type { Step, SwapStep, WideStep } from '../plan/steps.js';
import { exchangedAmplitudes, scheduleSwap } from '../plan/transfers.js';
import type { Report } from './progress.js';
import type { Store } from './store.js';
import { monotonicMs, type Timeline } from './timeline.js';

/** As much of a store as steps need. */
export interface Destination extends Pick<Store, 'layout' | 'target' | 'placement' | 'stats'> {
  readonly native: Pick<NativeState, 'runPass' | 'applyWideGate' | 'clear' | 'transfer'>;
}

/**
 * The planner stays at most two batches ahead of the devices, which bounds the memory of queued work
 * and the time that stopping takes. A batch is this many steps, or steps over this many amplitudes.
 */
const BATCH_STEPS = 32;
const BATCH_AMPLITUDES = { cpu: 2 ** 26, cuda: 2 ** 32 };

/**
 * Resolves when the devices have finished. If it rejects, the store no longer holds a state. Marks
 * among the steps are reported once the devices have passed them.
 */
export async function execute(steps: Iterable<Step>, store: Store, report?: Report): Promise<void> {
  let earlierBatch: Promise<void> | undefined;
  let filled = 0;
  let planned = 0;
  for (const step of steps) {
    if (store.timeline) submitAndTime(step, store, store.timeline);
    else submit(step, store);
    if (step.kind === 'mark') {
      planned = step.share;
      continue;
    }
    const share = 2 ** store.layout.awakeBits / BATCH_AMPLITUDES[store.placement.backend];
    filled += Math.max(share, 1 / BATCH_STEPS);
    if (filled < 1) continue;
    filled = 0;
    const done = planned;
    const batch = store.synchronize().then(() => report?.(done));
    // Its failure is reported when the next batch, or the end, is awaited.
    batch.catch(() => undefined);
    await earlierBatch;
    earlierBatch = batch;
  }
  await earlierBatch;
  await store.synchronize();
}

function submitAndTime(step: Step, store: Store, timeline: Timeline): void {
  const before = { ...store.stats };
  submit(step, store);
  const queuedAt = monotonicMs();
  const bytes = store.stats.exchangedBytes - before.exchangedBytes;
  if (bytes === 0 && store.stats.passes === before.passes) return;
  store.native.synchronize().then(
    (finishedAt) => timeline.addStep(bytes > 0 ? 'exchange' : 'pass', queuedAt, finishedAt, bytes),
    // The batch's own wait reports the failure.
    () => undefined,
  );
}

/** Queues one step, and adds its cost to the store's `stats`. */
export function submit(step: Step, store: Destination): void {
  const { native, layout, stats } = store;
  switch (step.kind) {
    case 'mark':
      return;
    case 'wait':
      return bindWaiting(step.operations, layout);
    case 'pass': {
      const program = bindPass(step, layout, store.target.registerBits);
      if (program === undefined) return;
      stats.passes++;
      return native.runPass(program.words, program.numbers, new Float64Array(step.shards));
    }
    case 'wide':
      stats.passes++;
      return submitWide(step, store);
    case 'clear':
      return native.clear(step.region.free, step.region.fixed, new Float64Array(step.shards));
    case 'swap':
      return submitSwap(step, store);
  }
}

function submitWide({ operation, positions, sets, shards }: WideStep, store: Destination): void {
  const size = sizeOf(operation.matrix);
  const byColumn = newAmplitudes(store.placement.precision, size * size);
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < size; column++) {
      const from = 2 * (row * size + column);
      byColumn[2 * (column * size + row)] = operation.matrix[from];
      byColumn[2 * (column * size + row) + 1] = operation.matrix[from + 1];
    }
  }
  const where = new Float64Array(positions);
  store.native.applyWideGate(where, byColumn, sets.free, sets.fixed, new Float64Array(shards));
}

function submitSwap(step: SwapStep, { native, layout, placement, stats }: Destination): void {
  const schedule = scheduleSwap(step, layout.localBits, layout.globalBits, placement.network);
  for (const transfers of schedule) {
    const rows = new Float64Array(5 * transfers.length);
    transfers.forEach(({ shard, partner, free, fixed, partnerFixed }, row) => {
      rows.set([shard, partner, free, fixed, partnerFixed], 5 * row);
    });
    native.transfer(rows);
  }
  const amplitudes = exchangedAmplitudes(schedule);
  if (amplitudes > 0) stats.exchanges++;
  stats.exchangedBytes += amplitudes * AMPLITUDE_BYTES[placement.precision];
}
