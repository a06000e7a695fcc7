import { beforeEach, describe, vi } from 'vitest';
import { surveyGpus } from '../../src/platform/addon.js';
import { cudaTargets, hostShardTarget } from '../support/targets.js';
import { conformanceSuite } from './suite.js';

const { gpus } = await surveyGpus();

const present = gpus.length > 0;

conformanceSuite('CUDA (needs a GPU)', cudaTargets(gpus.length), { present });

describe('under a small gpuMemory', () => {
  beforeEach(() => void vi.spyOn(process, 'emitWarning').mockImplementation(() => undefined));
  const targets = [hostShardTarget('f64', 1, 5), hostShardTarget('f32', 1, 4)];
  conformanceSuite('CUDA with shards in host memory', targets, { present, mostQubits: 16 });
});
