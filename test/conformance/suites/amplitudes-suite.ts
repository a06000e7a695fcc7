import fc from 'fast-check';
import { describe, it } from 'vitest';
import {
  FAMILIES,
  deepCircuit,
  everyGate,
  hundredsOfPairs,
  partlyAsleep,
  type Family,
} from '../../support/circuit-families.js';
import { scenarios, type Scenario, type ScenarioShape } from '../../support/scenarios.js';
import { describeTarget, type Target } from '../../support/targets.js';
import { checkerFor } from '../check-scenario.js';
import { scaled, seedFor } from '../settings.js';

/** After this many tries at a smaller counterexample, the best so far is reported. */
const MOST_SHRINKS = 600;

/** Compares whole states with the reference's, on every target, for random circuits. */
export function amplitudesSuite(
  name: string,
  targets: readonly Target[],
  mostQubits: number,
): void {
  const sizes = [
    { fewestQubits: 1, mostQubits: 4, runs: 6 },
    { fewestQubits: 5, mostQubits: 11, runs: 5 },
    { fewestQubits: 12, mostQubits: mostQubits - 2, runs: 2 },
    { fewestQubits: mostQubits - 1, mostQubits, runs: 1 },
  ];

  function conforms(title: string, family: Family, shape: ScenarioShape, runs: number): void {
    it(title, () =>
      fc.assert(fc.asyncProperty(scenarios(family, shape), predicateFor(targets)), {
        seed: seedFor(`${name} ${title} ${shape.fewestQubits}`),
        numRuns: scaled(runs),
        unbiased: true,
      }),
    );
  }

  describe.each(sizes)('$fewestQubits to $mostQubits qubits', ({ runs, ...size }) => {
    for (const [title, family] of Object.entries(FAMILIES)) conforms(title, family, size, runs);
    const asleep = { ...size, starts: ['zero'] } as const;
    conforms('qubits unused or in a basis state', partlyAsleep, asleep, runs);
    conforms('qubits that wake in a later call', partlyAsleep, { ...asleep, calls: 3 }, runs);
    conforms('several calls on one state', everyGate, { ...size, calls: 4 }, runs);
    conforms('a loaded state', everyGate, { ...size, starts: ['array'] }, runs);
    conforms('a state that was reset', partlyAsleep, { ...size, starts: ['reset'] }, runs);
  });

  conforms('a deep and narrow circuit', deepCircuit, { fewestQubits: 3, mostQubits: 8 }, 1);
  conforms('a pass of several launches', hundredsOfPairs, { fewestQubits: 10, mostQubits: 12 }, 2);
  const wide = { fewestQubits: mostQubits - 2, mostQubits: mostQubits - 2 };
  conforms('a deep and wide circuit', deepCircuit, wide, 1);
}

/** Checks each scenario on all targets until one fails, and then shrinks on that one alone. */
function predicateFor(targets: readonly Target[]): (scenario: Scenario) => Promise<void> {
  let failed: Target | undefined;
  let shrinks = 0;
  return async (scenario) => {
    if (failed && ++shrinks > MOST_SHRINKS) return;
    const check = checkerFor(scenario);
    for (const target of failed ? [failed] : targets) {
      try {
        await check(target);
      } catch (cause) {
        failed = target;
        throw new Error(`on ${describeTarget(target)}`, { cause });
      }
    }
  };
}
