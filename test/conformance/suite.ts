import { describe } from 'vitest';
import { cpuInstructionSets } from '../../src/devices/addon.js';
import { cpuTargets, type Target } from '../support/targets.js';
import { amplitudesSuite } from './amplitudes-suite.js';
import { dynamicSuite } from './dynamic-suite.js';
import { noiseSuite } from './noise-suite.js';
import { observationSuite } from './observation-suite.js';
import { samplingSuite } from './sampling-suite.js';
import { variationalSuite } from './variational-suite.js';

/** Enough for several tiles on the CPU, and for a whole tile in each of eight shards. */
const MOST_QUBITS = 18;

/** The tests that every way of holding a state must pass. They show as skipped if it is absent. */
export function conformanceSuite(
  name: string,
  targets: readonly Target[],
  { present = true, mostQubits = MOST_QUBITS } = {},
): void {
  describe.skipIf(!present)(name, () => {
    amplitudesSuite(name, targets, mostQubits);
    samplingSuite(targets, mostQubits);
    dynamicSuite(name, targets, mostQubits);
    observationSuite(name, targets, mostQubits);
    variationalSuite(name, targets, mostQubits);
    noiseSuite(name, targets, mostQubits);
  });
}

export function cpuConformanceSuite(instructionSet: string): void {
  conformanceSuite(`the CPU with ${instructionSet} kernels`, cpuTargets(instructionSet), {
    present: cpuInstructionSets().includes(instructionSet),
  });
}
