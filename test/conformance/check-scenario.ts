import { expect } from 'vitest';
import type { Precision } from '../../src/placement/precision.js';
import { StateVector } from '../../src/run/state-vector.js';
import { buildCircuit } from '../support/build-circuit.js';
import { randomState } from '../support/random.js';
import { distance, evolve, zeroState } from '../support/reference.js';
import type { Scenario } from '../support/scenarios.js';
import { select, type Target } from '../support/targets.js';
import { withState } from '../support/with-state.js';

/** The largest norm of the error. Rounding errors add up like a random walk. */
function toleranceFor(precision: Precision, gates: number): number {
  return precision === 'f64' ? 1e-11 : 1e-6 * Math.sqrt(Math.max(gates, 100));
}

/** Runs a scenario on the reference, and returns a check that a target gives the same states. */
export function checkerFor(scenario: Scenario): (target: Target) => Promise<void> {
  const { qubits, start, seed } = scenario;
  const loaded = start === 'array' || start === 'reset' ? randomState(qubits, seed) : undefined;
  let current = loaded && start === 'array' ? loaded : zeroState(qubits);
  const calls = scenario.calls.map(({ steps, read }) => {
    current = evolve(current, steps);
    return { circuit: buildCircuit(qubits, steps), expected: read ? current : undefined };
  });
  const gates = scenario.calls.reduce((sum, call) => sum + call.steps.length, 0);

  return async (target) => {
    const options = select(target, qubits);
    const tolerance = toleranceFor(options.precision, gates);
    const creation = loaded
      ? StateVector.fromArray(loaded, options)
      : StateVector.create({ qubits, ...options });
    await withState(creation, async (state) => {
      expect([state.backend, state.shards.length]).toEqual([options.backend, options.shards]);
      if (start === 'reset') {
        await state.apply(calls[0].circuit);
        await state.reset();
      }
      for (const { circuit, expected } of calls) {
        await state.apply(circuit);
        if (expected) await expectState(state, expected, seed % 2 ** qubits, tolerance);
      }
    });
  };
}

/** Reads one amplitude, then a range, then everything; the global phase must match too. */
async function expectState(
  state: StateVector,
  expected: Float64Array,
  index: number,
  tolerance: number,
): Promise<void> {
  const from = (count: number) => expected.subarray(2 * index, 2 * (index + count));
  const { re, im } = await state.amplitude(index);
  const count = Math.min(37, expected.length / 2 - index);
  const range = await state.toArray({ start: index, count });
  expect(distance(await state.toArray(), expected), 'toArray()').toBeLessThan(tolerance);
  expect(distance([re, im], from(1)), `amplitude(${index})`).toBeLessThan(tolerance);
  expect(distance(range, from(count)), `toArray from ${index}`).toBeLessThan(tolerance);
}
