import { describe } from 'vitest';
import { surveyGpus } from '../../src/platform/addon.js';
import { HAS_MPI } from '../support/launcher.js';
import { Client } from '../support/serve-client.js';
import { testServer } from './suite.js';

const { gpus } = await surveyGpus();
const on = (ranks: number) => () => new Client(ranks, { CUDA_VISIBLE_DEVICES: gpus[0].uuid });

describe.skipIf(gpus.length === 0)('the server on a GPU (needs one)', () => {
  describe('as a batch', () => testServer(on(1), { backend: 'cuda' }));
  describe('on four shards', () => testServer(on(1), { backend: 'cuda', shards: 4 }));
  describe.skipIf(!HAS_MPI)('on two ranks', () => testServer(on(2), { backend: 'cuda' }));
});
