import { describe } from 'vitest';
import { lifetimeSuite } from './lifetime-suite.js';
import { ON_CPU, ON_PRETEND_GPUS } from './programs.js';

describe.concurrent('on the CPU', () => lifetimeSuite(ON_CPU, 18));
describe.concurrent('on pretend GPUs', () => lifetimeSuite(ON_PRETEND_GPUS, 16));
