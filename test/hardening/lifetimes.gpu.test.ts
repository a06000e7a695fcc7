import { describe } from 'vitest';
import { surveyGpus } from '../../src/platform/addon.js';
import { lifetimeSuite } from './lifetime-suite.js';
import { ON_GPU } from './programs.js';

const { gpus } = await surveyGpus();

describe.skipIf(gpus.length === 0)('on CUDA (needs a GPU)', () => lifetimeSuite(ON_GPU, 26));
