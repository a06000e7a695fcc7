import { CHECKING_ADDON, cudaTargets } from '../support/targets.js';
import { conformanceSuite } from './suite.js';

// The pretend GPUs are slow, and a GPU's tile is a quarter of the CPU's.
conformanceSuite('four pretend GPUs', cudaTargets(4, CHECKING_ADDON), { mostQubits: 16 });
