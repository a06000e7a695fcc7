import { describe, expect, it, vi } from 'vitest';
import { FAMILY_NAMES } from '../../benchmarks/circuits.js';
import { surveyGpus } from '../../src/platform/addon.js';
import { expectAsOnOneShard } from './slow-links-suite.js';

const { gpus } = await surveyGpus();

// Copies and kernels take long enough here for a missing wait to show.
describe.skipIf(gpus.length === 0)('CUDA (needs a GPU)', () => {
  it.each(FAMILY_NAMES)('runs %s with shards in host memory', async (family) => {
    vi.spyOn(process, 'emitWarning').mockImplementation(() => undefined);
    const options = { gpus: gpus.length, gpuMemory: (400 * 2 ** 20) / gpus.length };
    const { shards } = await expectAsOnOneShard(family, 26, options);
    expect(new Set(shards.map(({ memory }) => memory)).size).toBe(2);
  });

  it.runIf(gpus.length > 1).each(FAMILY_NAMES)('runs %s on all the GPUs', async (family) => {
    await expectAsOnOneShard(family, 26, { gpus: gpus.length });
  });
});
