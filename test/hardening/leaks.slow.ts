import { describe } from 'vitest';
import { leakSuite } from './leak-suite.js';
import { ON_CPU, ON_PRETEND_GPUS } from './programs.js';

describe.concurrent('on the CPU', () => leakSuite(ON_CPU, ['residentBytes']));
describe.concurrent('on pretend GPUs', () =>
  leakSuite({ ...ON_PRETEND_GPUS, options: { backend: 'cuda', gpus: 2 } }, [
    'gpuBytes',
    'pretendGpuResources',
  ]),
);
