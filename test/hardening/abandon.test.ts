import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { chooseInstructionSet, loadAddon } from '../../src/platform/addon.js';
import type { NativeState } from '../../src/platform/native.js';

const ONE_SHARD = Float64Array.of(0);
const ABANDONED = { code: 'abandoned' };

function newState(localBits: number): NativeState {
  return new (loadAddon().NativeState)({
    backend: 'cpu',
    precision: 'f32',
    instructionSet: chooseInstructionSet(),
    localBits,
    devices: ONE_SHARD,
    threads: 2,
  });
}

describe('an abandoned state', () => {
  it('ends its command early, drops the rest, and rejects every promise', async () => {
    const last = 2 ** 22 - 1;
    const [state, onlooker] = [newState(22), newState(22)];
    for (const each of [state, onlooker]) {
      each.write(0, 0, Float32Array.of(1, 0));
      each.write(0, last, Float32Array.of(2, 0));
      await each.synchronize();
    }
    const sumOfSquares = async () => (await onlooker.overlap(state, last, ONE_SHARD))[0];
    expect(await sumOfSquares()).toBe(5);

    // A matrix of zeros, which takes 2^32 complex products to get from the first to the last.
    const positions = Float64Array.from({ length: 10 }, (_, bit) => bit);
    state.applyWideGate(positions, new Float32Array(2 * 4 ** 10), last - 1023, 0, ONE_SHARD);
    state.write(0, 0, Float32Array.of(1, 0));
    const pending = state.synchronize();
    while ((await onlooker.overlap(state, 0, ONE_SHARD))[0] !== 0) await sleep(1);
    state.abandon();
    await expect(pending).rejects.toMatchObject(ABANDONED);
    await expect(state.read(Float64Array.of(0, 0, 1))).rejects.toMatchObject(ABANDONED);
    expect(await sumOfSquares()).toBe(4);
    await Promise.all([state.dispose(), onlooker.dispose()]);
  });

  it('may be abandoned before it is allocated, twice, and after it is disposed', async () => {
    const state = newState(13);
    state.abandon();
    state.abandon();
    await expect(state.locateShards()).rejects.toMatchObject(ABANDONED);
    await state.dispose();
    expect(() => state.abandon()).not.toThrow();
  });
});
