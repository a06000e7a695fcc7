import { describe } from 'vitest';
import { cpuInstructionSets } from '../../src/platform/addon.js';
import { cpuTargets, type Target } from '../support/targets.js';
import { amplitudesSuite } from './suites/amplitudes-suite.js';
import { batchSuite } from './suites/batch-suite.js';
import { densitySuite } from './suites/density-suite.js';
import { dynamicSuite } from './suites/dynamic-suite.js';
import { noiseSuite } from './suites/noise-suite.js';
import { observationSuite } from './suites/observation-suite.js';
import { samplingSuite } from './suites/sampling-suite.js';
import { IS_THOROUGH, takeQuickShare } from './settings.js';
import { variationalSuite } from './suites/variational-suite.js';

/** Enough for several tiles on the CPU, and for a whole tile in each of eight shards. */
const MOST_QUBITS = 18;

/** The tests that every way of holding a state must pass. They show as skipped if it is absent. */
export function conformanceSuite(
  name: string,
  targets: readonly Target[],
  { present = true, mostQubits = MOST_QUBITS, batches = true, amplitudesOnly = false } = {},
): void {
  describe.skipIf(!present)(name, () => {
    amplitudesSuite(name, targets, mostQubits);
    if (amplitudesOnly) return;
    samplingSuite(targets, mostQubits);
    dynamicSuite(name, targets, mostQubits);
    observationSuite(name, targets, mostQubits);
    variationalSuite(name, targets, mostQubits);
    noiseSuite(name, targets, mostQubits);
    densitySuite(name, targets, mostQubits);
    // A batch keeps whole states on its devices.
    const roomy = targets.filter(({ options }) => options.gpuMemory === undefined);
    if (batches && roomy.length > 0) batchSuite(name, roomy);
  });
}

/** Every shard count, and each precision with each thread count. */
const QUICK_LAYOUTS = [
  { shards: 1, precision: 'f64', threads: 3 },
  { shards: 2, precision: 'f32', threads: 1 },
  { shards: 4, precision: 'f64', threads: 1 },
  { shards: 8, precision: 'f32', threads: 3 },
];

function quickAmong(targets: readonly Target[]): Target[] {
  return QUICK_LAYOUTS.map(({ shards, precision, threads }) =>
    targets.find(
      ({ options }) =>
        options.shards === shards &&
        options.precision === precision &&
        (options.threads ?? threads) === threads,
    )!,
  );
}

/** Those of the targets that this run has time for. */
export function affordable(targets: readonly Target[]): readonly Target[] {
  return IS_THOROUGH ? targets : quickAmong(targets);
}

/** Each layout with one of the two thread counts. */
function alternatingThreads({ options: { shards, precision, threads } }: Target): boolean {
  return (Math.log2(shards) + Number(precision === 'f32') + Number(threads === 1)) % 2 === 0;
}

/** The default kernels get the most. A shard count means the same to every instruction set. */
export function cpuConformanceSuite(instructionSet: string): void {
  takeQuickShare();
  const isDefault = instructionSet === cpuInstructionSets()[0];
  const all = cpuTargets(instructionSet);
  const quick = quickAmong(all);
  const layoutOf = ({ options }: Target) => `${options.shards} ${options.precision}`;
  const covered = isDefault ? [] : quick.map(layoutOf);
  conformanceSuite(
    `the CPU with ${instructionSet} kernels`,
    IS_THOROUGH
      ? all.filter((target) => alternatingThreads(target) && !covered.includes(layoutOf(target)))
      : quick,
    {
      amplitudesOnly: !IS_THOROUGH && !isDefault,
      present: cpuInstructionSets().includes(instructionSet),
      mostQubits: IS_THOROUGH ? MOST_QUBITS : 16,
    },
  );
}
