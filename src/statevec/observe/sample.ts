// Draws shots by the Poisson clocks of native/kernels/clocks.hpp, which ignore the layout.

import { ArgumentError, DeviceError } from '../../errors.js';
import { bit, permute, xor } from '../../plan/bits.js';
import type { Layout } from '../../plan/layout.js';
import { rethrowNative } from '../../platform/index.js';
import type { ShardedState } from '../sharded-state.js';

/** Shots are drawn this many at a time, which bounds the memory of their clocks. */
const BATCH_SHOTS = 2 ** 20;
/** A horizon that is too near once in 10^15 draws never is after this many doublings. */
const MAX_DOUBLINGS = 3;

/** The index of each shot, in batches. `key` is the seed, or that of a history. */
export async function* sampleBatches(
  state: ShardedState,
  shots: number,
  key: number,
): AsyncGenerator<Float64Array> {
  for (let batch = 0; batch * BATCH_SHOTS < shots; batch++) {
    if (batch > 0) await state.cancellation.agree();
    yield drawBatch(state, Math.min(BATCH_SHOTS, shots - batch * BATCH_SHOTS), [key, batch]);
  }
}

/** The index of each shot, in the order drawn. */
export async function sampleIndices(
  state: ShardedState,
  shots: number,
  seed: number,
): Promise<Float64Array> {
  const indices = new Float64Array(shots);
  let filled = 0;
  for await (const batch of sampleBatches(state, shots, seed)) {
    indices.set(batch, filled);
    filled += batch.length;
  }
  return indices;
}

async function drawBatch(state: ShardedState, shots: number, key: number[]): Promise<Float64Array> {
  const { layout } = state;
  checkMeasurable(layout);
  const spec = { ...describeIndices(layout), shots, key: new Float64Array(key) };
  for (let doublings = 0; doublings <= MAX_DOUBLINGS; doublings++) {
    const horizon = (shots + 8 * Math.sqrt(shots) + 30) * 2 ** doublings;
    const indices = await state.native.sample({ ...spec, horizon }).catch(rethrowNative);
    if (indices.length > 0) return indices;
  }
  throw lostNorm();
}

/** How a search of the shards finds each amplitude's index and probability. */
export function describeIndices(layout: Layout) {
  // Padding wires always sleep, so the qubit that they are given here is never used.
  const qubitOf = layout.positionOf.map((_, wire) => Math.max(0, layout.wireOf.indexOf(wire)));
  const qubitAt = layout.positionOf.map((_, at) => qubitOf[layout.positionOf.indexOf(at)]);
  const flips = permute(layout.flipped, qubitOf);
  return {
    weight: (layout.scale / layout.norm) ** 2,
    free: layout.awakeLocalBits,
    indexColumns: new Float64Array(qubitAt.slice(0, layout.localBits).map(bit)),
    shards: new Float64Array(
      layout
        .awakeShards()
        .flatMap((shard) => [shard, xor(permute(shard * bit(layout.localBits), qubitAt), flips)]),
    ),
  };
}

export function checkMeasurable(layout: Layout): void {
  if (layout.norm === 0) {
    throw new ArgumentError('every amplitude of this state is 0, so it cannot be measured.');
  }
}

export function lostNorm(): DeviceError {
  return new DeviceError('the state has lost its norm, so it cannot be measured.');
}
