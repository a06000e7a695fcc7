import { describe, expect, it } from 'vitest';
import { devices } from '../../src/index.js';
import { surveyGpus } from '../../src/platform/addon.js';
import { checkLowBitSwaps, checkSwaps } from './swap-property.js';

const { gpus } = await surveyGpus();

describe.skipIf(gpus.length === 0)('CUDA (needs a GPU)', () => {
  const place = { backend: 'cuda', gpus: gpus.length } as const;

  it('swaps as the plain permutation does', () => checkSwaps('cuda', place, 120));

  it('swaps the lowest bits with global ones', () => checkLowBitSwaps(place));

  it('describes the GPUs, and verifies copies to, from and between them', async () => {
    const report = await devices({ bandwidth: true });
    expect(report.devices[0]).toMatchObject({ device: 'cuda:0', uuid: gpus[0].uuid });
    const { fromHost, toHost, peers } = report.bandwidth!;
    expect([fromHost, toHost, ...peers].flat().map((speed) => speed?.verified)).toEqual(
      Array(gpus.length * (gpus.length + 2)).fill(true),
    );
  });
});
