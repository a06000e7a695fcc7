import { surveyGpus } from '../../src/platform/addon.js';
import { cudaTargets } from '../support/targets.js';
import { conformanceSuite } from './suite.js';

const { gpus } = await surveyGpus();

conformanceSuite('CUDA (needs a GPU)', cudaTargets(gpus.length), { present: gpus.length > 0 });
