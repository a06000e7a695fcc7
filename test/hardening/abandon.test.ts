import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { chooseInstructionSet, loadAddon } from '../../src/devices/addon.js';
import type { NativeState } from '../../src/devices/native.js';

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
    const state = newState(24);
    await state.synchronize();
    // Each is 2^34 complex products, so together they would outlast the guard against hangs.
    const positions = Float64Array.from({ length: 10 }, (_, bit) => bit);
    const matrix = new Float32Array(2 * 4 ** 10);
    for (let gate = 0; gate < 100; gate++) {
      state.applyWideGate(positions, matrix, 2 ** 24 - 2 ** 10, 0, ONE_SHARD);
    }
    const pending = state.synchronize();
    await sleep(20);
    state.abandon();
    await expect(pending).rejects.toMatchObject(ABANDONED);
    await expect(state.read(Float64Array.of(0, 0, 1))).rejects.toMatchObject(ABANDONED);
    await state.dispose();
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

it('synchronize gives the time at which the work ended, on the clock of process.hrtime', async () => {
  const now = () => Number(process.hrtime.bigint()) / 1e6;
  const state = newState(13);
  const before = now();
  const finished = await state.synchronize();
  expect(finished).toBeGreaterThanOrEqual(before);
  expect(finished).toBeLessThanOrEqual(now());
  await state.dispose();
});
