import { beforeEach, vi } from 'vitest';
import { CHECKING_ADDON, cudaTargets } from '../support/targets.js';
import { takeQuickShare } from './settings.js';
import { affordable, conformanceSuite } from './suite.js';

takeQuickShare();

// Each state on both pairs of GPUs warns that there is no peer access between them.
beforeEach(() => void vi.spyOn(process, 'emitWarning').mockImplementation(() => undefined));

// The pretend GPUs are slow, and a GPU's tile is a quarter of the CPU's.
conformanceSuite('four pretend GPUs', affordable(cudaTargets(4, CHECKING_ADDON)), {
  mostQubits: 16,
});
