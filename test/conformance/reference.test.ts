import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { gateMatrix } from '../../src/circuit/gates.js';
import { oneShot } from '../circuit/one-shot.js';
import { buildCircuit } from '../support/build-circuit.js';
import { FAMILIES, deepCircuit, partlyAsleep } from '../support/circuit-families.js';
import { randomState, range } from '../support/random.js';
import { GATES, GATE_NAMES, gateRows } from '../support/reference-gates.js';
import { distance, evolve, step, zeroState } from '../support/reference.js';

const { SQRT1_2 } = Math;

describe('the reference', () => {
  it('makes a Bell pair, with qubit 0 as the least significant bit', () => {
    const state = evolve(zeroState(3), [step('h', [0]), step('cx', [0, 2])]);
    const expected = new Float64Array(16);
    expected[2 * 0b000] = expected[2 * 0b101] = SQRT1_2;
    expect(distance(state, expected)).toBeLessThan(1e-15);
  });

  it('acts only where open controls are 0 and closed ones are 1', () => {
    const flip = { ...step('y', [2]), controls: [0], openControls: [1] };
    expect(evolve(zeroState(3), [step('x', [0]), flip])[2 * 0b101 + 1]).toBe(1);
    expect(evolve(zeroState(3), [step('x', [0]), step('x', [1]), flip])[2 * 0b011]).toBe(1);
    expect(evolve(zeroState(3), [flip])[0]).toBe(1);
  });

  it.each(GATE_NAMES.filter((name) => name !== 'cu'))('agrees with Circuit on %s', (name) => {
    const angles = [0.3, -1.1, 2.6].slice(0, GATES[name].angles);
    const qubits = range(GATES[name].controls + GATES[name].targets);
    const [gate] = oneShot(buildCircuit(3, [step(name, qubits, ...angles)])).gates;
    const entries = gateRows(name, angles).flatMap((row) => row.flatMap(({ re, im }) => [re, im]));
    expect(distance(gateMatrix(gate), entries)).toBeLessThan(1e-14);
  });
});

describe('the random circuits', () => {
  const families = Object.entries({ ...FAMILIES, partlyAsleep, deepCircuit });

  it.each(families)('of the family "%s" are valid, and keep the norm', (_, family) => {
    for (const qubits of [1, 2, 6]) {
      const [steps] = fc.sample(family(range(qubits)), { seed: 1, numRuns: 1, unbiased: true });
      expect(buildCircuit(qubits, steps).instructions.length).toBeGreaterThanOrEqual(steps.length);
      expect(Math.hypot(...evolve(randomState(qubits, 1), steps))).toBeCloseTo(1, 11);
    }
  });

  it('use every gate', () => {
    const circuits = fc.sample(FAMILIES['every gate'](range(5)), { seed: 1, numRuns: 10 });
    expect(new Set(circuits.flat().map(({ gate }) => gate))).toEqual(new Set(GATE_NAMES));
  });
});
