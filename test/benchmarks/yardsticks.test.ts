import { describe, expect, it } from 'vitest';
import { simulateGateByGate } from '../../benchmarks/gate-by-gate.js';
import { measure, type Start } from '../../benchmarks/measure.js';
import { repeat } from '../../benchmarks/repeat.js';
import { familyWorkload } from '../../benchmarks/workloads.js';
import { Circuit } from '../../src/circuit/circuit.js';
import { place } from '../../src/devices/place.js';
import { oneShot } from '../circuit/one-shot.js';
import { buildCircuit } from '../support/build-circuit.js';
import { distance, evolve, step, zeroState } from '../support/reference.js';

it('computes gate by gate what the reference of the conformance suite does', () => {
  const steps = [
    ...[0, 1, 2, 3].map((qubit) => step('u', [qubit], 1 + qubit, 0.3, 2 - qubit)),
    step('ccx', [3, 0, 2]),
    step('rzx', [2, 1], 0.7),
    { ...step('ry', [0], 0.4), controls: [2], openControls: [3] },
    { gate: 'unitary', shape: 'dense', seed: 1, qubits: [3, 0, 1], openControls: [2] } as const,
  ];
  const { gates } = oneShot(buildCircuit(4, steps));
  expect(distance(simulateGateByGate(4, gates), evolve(zeroState(4), steps))).toBeLessThan(1e-14);
});

describe('the memory floor', () => {
  const QUBITS = 18;
  const STATE_BYTES = 8 * 2 ** QUBITS;
  const volume = familyWorkload('qv', QUBITS, 1);
  const measureOn = async (shards: number, start: Start, workload = volume) => {
    const { placement } = await place(QUBITS, { backend: 'cpu', precision: 'f32', shards });
    return measure(workload, start, placement, { runs: 1, minTime: 0 });
  };

  it('counts a read and a write of a dense state for each pass', async () => {
    const { bytes, passes, floorMs, gigabytesPerSecond } = await measureOn(1, 'dense');
    expect(passes).toBeGreaterThan(1);
    expect(bytes).toBe(2 * passes * STATE_BYTES);
    expect(1e9 * gigabytesPerSecond * (floorMs / 1e3)).toBeCloseTo(bytes);
  });

  it('counts half of that for an exchange between two shards', async () => {
    const { bytes, passes, exchanges } = await measureOn(2, 'dense');
    expect(exchanges).toBeGreaterThan(0);
    expect(bytes).toBe((2 * passes + exchanges) * STATE_BYTES);
  });

  it('leaves out qubits that sleep', async () => {
    const { gates } = oneShot(new Circuit(QUBITS).h(0));
    const { bytes } = await measureOn(1, 'zero', { ...volume, gates });
    expect(bytes).toBeGreaterThan(0);
    expect(bytes).toBeLessThan(STATE_BYTES / 4);
  });
});

it('repeats at least as often as asked', async () => {
  let calls = 0;
  expect(await repeat({ runs: 3, minTime: 0 }, () => Promise.resolve(++calls))).toEqual([1, 2, 3]);
});
