import { expect, it } from 'vitest';
import { surveyGpus } from '../../src/platform/addon.js';
import { shotsApart, tally } from '../support/statistics.js';
import { expectKnownState } from './known-state.js';

const { gpus } = await surveyGpus();
const hasRoom = gpus.some((gpu) => gpu.freeBytes >= 66 * 2 ** 30);

it.skipIf(!hasRoom)(
  'holds 33 qubits in f32 on 1 shard and on 4 (needs a GPU with 66 GiB free)',
  async () => {
    const whole = await expectKnownState(33, { backend: 'cuda', precision: 'f32', shards: 1 });
    const split = await expectKnownState(33, { backend: 'cuda', precision: 'f32', shards: 4 });
    expect(shotsApart(tally(whole), tally(split))).toBeLessThanOrEqual(2);
  },
);
