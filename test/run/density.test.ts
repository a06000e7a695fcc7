import { describe, expect, it } from 'vitest';
import {
  Circuit,
  parseQasm,
  run,
  sweep,
  sweepTable,
  type NoiseModel,
  type RunOptions,
} from '../../src/index.js';
import { range } from '../support/random.js';
import { buildNoisyProgram } from '../support/noisy-programs.js';
import { DensityReference, type NoisyStep } from '../support/reference-noise.js';
import { distance, step } from '../support/reference.js';

const noiseOf = (p: number): NoiseModel => ({
  version: 1,
  gates: [{ after: ['cx'], channel: 'depolarizing', p }],
});

function layers(qubits: number, depth: number): Circuit {
  const circuit = new Circuit(qubits);
  for (const layer of range(depth)) {
    for (const qubit of range(qubits)) circuit.ry(1 + qubit + layer, qubit);
    for (const qubit of range(qubits - 1)) circuit.cx(qubit, qubit + 1);
  }
  return circuit;
}

describe('auto', () => {
  const methodOf = async (circuit: Circuit, options: RunOptions) =>
    (await run(circuit, options)).method;

  it('takes a density matrix for many shots of few qubits, and for exact outputs', async () => {
    const noise = noiseOf(0.05);
    expect(await methodOf(layers(4, 8), {})).toBe('state-vector');
    expect(await methodOf(layers(4, 8), { method: 'trajectories' })).toBe('state-vector');
    expect(await methodOf(layers(4, 8), { noise, shots: 1e5 })).toBe('density-matrix');
    expect(await methodOf(layers(10, 8), { noise, shots: 10 })).toBe('trajectories');
    expect(await methodOf(layers(8, 2), { noise, shots: 10, probabilities: [7] })).toBe(
      'density-matrix',
    );
    expect(await methodOf(layers(8, 2), { noise, shots: 10, entropy: [7] })).toBe('density-matrix');
    expect(await methodOf(layers(13, 1), { noise: noiseOf(0.0001), shots: 1e5 })).toBe(
      'trajectories',
    );
  });

  it('chooses alike on every placement, and for a sweep and its points', async () => {
    const circuit = layers(5, 4).rx('t', 0);
    for (const shots of [3, 30, 100, 300, 1000, 10_000]) {
      const options = { noise: noiseOf(0.1), shots, seed: 3 };
      const [, { method, counts, seed }] = await sweep(circuit, [{ t: 0 }, { t: 1 }], options);
      for (const placement of [{ shards: 64 }, { threads: 1 }])
        expect(
          await run(circuit, { ...options, ...placement, seed, params: { t: 1 } }),
        ).toMatchObject({ method, counts });
    }
  });

  it('takes one only for those points of a sweep at which the shots turn out to branch', async () => {
    const circuit = new Circuit(2)
      .rx('t', 0)
      .measure(0, 0)
      .ifEquals(0, 1, (then) => then.x(1));
    for (const placement of [{}, { shards: 2 }]) {
      const results = await sweep(
        circuit,
        [0, 1, 0, 2].map((t) => ({ t })),
        { probabilities: [1], ...placement },
      );
      expect(results.map(({ method }) => method)).toEqual([
        'state-vector',
        'density-matrix',
        'state-vector',
        'density-matrix',
      ]);
      expect(
        distance(
          results.map(({ probabilities }) => probabilities![1]),
          [0, 1, 0, 2].map((t) => Math.sin(t / 2) ** 2),
        ),
      ).toBeLessThan(1e-12);
    }
  });
});

it('gives a standard error of 0 to an exact value, and never to a mean whose shots drew no error', async () => {
  const options = { noise: noiseOf(1e-9), observable: '2 Z1', seed: 1 };
  const circuit = new Circuit(2).cx(0, 1);
  expect(await run(circuit, { ...options, method: 'density-matrix' })).toMatchObject({
    expectation: expect.closeTo(2 - 2e-9, 13) as number,
    standardError: 0,
    shots: 1024,
    seed: 1,
  });
  for (const placement of [{}, { shards: 1 }])
    expect(await run(circuit, { ...options, ...placement, method: 'trajectories' })).toMatchObject({
      expectation: 2,
      standardError: 2 / 1024,
    });
});

it('follows a loop until what is left of it is rounding, with its gradient', async () => {
  const circuit = parseQasm(`include "stdgates.inc"; input float t; qubit[2] q; bit c = 0;
    while (!c) { x q[1]; reset q[0]; ry(t) q[0]; c = measure q[0]; }`);
  const { expectation, gradient } = await run(circuit, {
    observable: 'Z1',
    gradient: true,
    params: { t: 2 },
  });
  // Each turn is the last with the chance p, and changes the sign of Z.
  const p = Math.sin(1) ** 2;
  expect(
    distance(
      [expectation!, gradient!.t],
      [-p / (2 - p), (-2 / (2 - p) ** 2) * Math.sin(1) * Math.cos(1)],
    ),
  ).toBeLessThan(1e-10);
});

it('lets a condition see a readout error, and lists the likeliest outcomes', async () => {
  const circuit = new Circuit(2)
    .x(0)
    .measure(0, 0)
    .ifEquals(0, 1, (then) => then.x(1));
  const noise: NoiseModel = {
    version: 1,
    readout: [{ zeroToOne: 0, oneToZero: 0.25, qubits: [0] }],
  };
  expect((await run(circuit, { noise, probabilities: [1] })).probabilities).toEqual([
    expect.closeTo(0.25),
    expect.closeTo(0.75),
  ]);
  const { mostLikely } = await run(
    new Circuit(3).x(2).channel({ channel: 'amplitude-damping', p: 0.3 }, [2]),
    { mostLikely: 4 },
  );
  expect(mostLikely).toEqual([
    ['100', expect.closeTo(0.7)],
    ['000', expect.closeTo(0.3)],
  ]);
});

it('takes channels on many qubits', async () => {
  const steps: NoisyStep[] = [
    ...range(5).map((qubit) => step('u', [qubit], 1 + qubit, 2, 3)),
    { noise: { channel: 'depolarizing', p: 1 }, qubits: [4, 0, 2] },
    ...range(5).flatMap((qubit) => [step('cx', [qubit, (qubit + 1) % 5]), step('ry', [qubit], 1)]),
    {
      noise: {
        channel: 'pauli',
        probabilities: { XYZIX: 0.1, ZZIYY: 0.2, YXZYZ: 0.05, IIIIZ: 0.1 },
      },
      qubits: [3, 1, 4, 0, 2],
    },
  ];
  const { densityMatrix } = await run(buildNoisyProgram(5, steps), { densityMatrix: range(5) });
  expect(
    distance(densityMatrix!.flat(2), new DensityReference(5).run(steps).reduced(range(5))),
  ).toBeLessThan(1e-12);
});

it('fills the arrays of sweepTable, and weighs gradients', async () => {
  const circuit = new Circuit(2).ry('t', 0).cx(0, 1);
  const options = {
    noise: noiseOf(0.2),
    observable: ['Z0', 'X0 X1'],
    gradient: true,
    weights: [1, 0, 1, 2],
    densityMatrix: [1],
    entropy: [1],
  };
  const found = await sweepTable(circuit, { names: ['t'], values: [1, Math.PI / 2] }, options);
  expect(found.method).toBe('density-matrix');
  expect(distance(found.gradient!, [-0.8 * Math.sin(1), -0.8])).toBeLessThan(1e-12);
  expect(
    distance(
      [...found.densityMatrix!.subarray(8), found.entropy![1]],
      [0.5, 0, 0, 0, 0, 0, 0.5, 0, 1],
    ),
  ).toBeLessThan(1e-12);
});

it('refuses what it cannot do, with what it can', async () => {
  const noise = noiseOf(0.1);
  await expect(run(layers(24, 1), { noise, probabilities: [23] })).rejects.toThrow(
    /probabilities need a density matrix. One of 24 qubits in f64 takes 4 PiB.\n {2}At most \d+ qubits would fit.*trajectories/,
  );
  await expect(run(layers(40, 1), { noise, method: 'density-matrix' })).rejects.toThrow(
    /4\^40 amplitudes/,
  );
  await expect(
    run(layers(2, 1), { noise, method: 'trajectories', probabilities: [1] }),
  ).rejects.toThrow(/Use `method: 'density-matrix'`/);
  await expect(run(layers(2, 1), { method: 'density-matrix', amplitudes: [1] })).rejects.toThrow(
    /amplitudes need a state vector/,
  );
  const reading = new Circuit(2);
  for (const bit of range(13))
    reading
      .h(0)
      .measure(0, bit)
      .ifEquals(bit, 1, (then) => then.ry(1, 1));
  await expect(run(reading, { probabilities: [1] })).rejects.toThrow(/more than 4096 branches/);
});

describe("a gradient by a delay's length", () => {
  const noise: NoiseModel = {
    version: 1,
    gates: [
      { after: ['delay'], channel: 'thermal-relaxation', t1: 2, t2: 1, excitedPopulation: 0.1 },
    ],
  };

  it.each([0, 0.7])('is that of the decay at %d', async (t) => {
    const circuit = new Circuit(2).x(0).h(1).rz('2 * t', 1).delay('t', [0]).delay('3 * t', [1]);
    const { gradient } = await run(circuit, {
      noise,
      params: { t },
      observable: ['Z0', 'X1'],
      gradient: true,
    });
    expect(gradient![0].t).toBeCloseTo(0.9 * Math.exp(-t / 2), 12);
    expect(gradient![1].t).toBeCloseTo(
      -Math.exp(-3 * t) * (3 * Math.cos(2 * t) + 2 * Math.sin(2 * t)),
      12,
    );
  });

  it('is found inside a condition, where the delay is too short to be noisy', async () => {
    const circuit = parseQasm(
      'include "stdgates.inc"; input float t; input bool waits; qubit q; x q; if (waits) delay[t * 1s] q;',
    );
    const options = { noise, params: { t: 0, waits: true }, observable: 'Z0', gradient: true };
    expect((await run(circuit, options)).gradient!.t).toBeCloseTo(0.9, 12);
    await expect(run(circuit, { ...options, method: 'trajectories' })).rejects.toThrow(
      'density-matrix',
    );
  });
});
