import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Circuit, parseQasm, run, type AerNoiseModel } from '../../src/index.js';
import { simulate } from '../support/internals.js';
import { PROJECT_ROOT } from '../support/processes.js';
import { distance } from '../support/reference.js';
import { sigmas } from '../support/statistics.js';

const read = (path: string) => readFileSync(PROJECT_ROOT + path, 'utf8');
const { chip, everyKind } = JSON.parse(read('test/run/fixtures/aer.json')) as {
  chip: number[];
  everyKind: { program: string; noise: AerNoiseModel; matrix: number[] };
};
const METHODS = ['trajectories', 'density-matrix'] as const;

const on = (name: string, qubit: number, ...params: unknown[]) => ({
  name,
  qubits: [qubit],
  ...(params.length > 0 && { params }),
});
const error = (name: string, circuits: object[][], probabilities: number[], qubits?: number[]) => ({
  type: 'qerror',
  operations: [name],
  instructions: circuits,
  probabilities,
  ...(qubits && { gate_qubits: [qubits] }),
});
const flip = (name: string, p: number, qubits?: number[]) =>
  error(name, [[on('id', 0)], [on('x', 0)]], [1 - p, p], qubits);
const readout = (probabilities: number[][], qubits?: number[]) => ({
  type: 'roerror',
  operations: ['measure'],
  probabilities,
  ...(qubits && { gate_qubits: [qubits] }),
});
const JOINT = [
  [0.7, 0.1, 0, 0.2],
  [0.05, 0.8, 0.15, 0],
  [0, 0.3, 0.6, 0.1],
  [0.25, 0, 0, 0.75],
];

async function expectCounts(
  circuit: Circuit,
  errors: object[],
  distribution: Record<string, number>,
) {
  for (const method of METHODS) {
    const { counts = {} } = await run(circuit, {
      noise: { errors },
      method,
      shots: 20_000,
      seed: 1,
    });
    for (const key of Object.keys({ ...counts, ...distribution }))
      expect(
        sigmas(counts[key] ?? 0, 20_000, distribution[key] ?? 0),
        `${method} ${key}`,
      ).toBeLessThan(5);
  }
}

describe.each([
  {
    name: "a chip's model",
    program: read('examples/chip.qasm'),
    noise: JSON.parse(read('examples/chip-noise.json')) as AerNoiseModel,
    matrix: chip,
  },
  { name: 'every kind of error', ...everyKind },
])('$name', ({ program, noise, matrix }) => {
  const options = { noise, densityMatrix: [0, 1, 2] };

  it("gives Aer's density matrix", async () => {
    const { densityMatrix, method } = await run(parseQasm(program), options);
    expect(method).toBe('density-matrix');
    expect(distance(densityMatrix!.flat(2), matrix)).toBeLessThan(1e-9);
  });

  it('gives it as the mean of trajectories, in a batch too', async () => {
    const sampled = { method: 'trajectories', seed: 1 } as const;
    const { densityMatrix } = await run(parseQasm(program), {
      ...options,
      ...sampled,
      shots: 1000,
    });
    expect(
      Math.max(...densityMatrix!.flat(2).map((part, at) => Math.abs(part - matrix[at]))),
    ).toBeLessThan(0.03);
    const observable = ['Z0', 'X0 X1 X2', 'Y1 Z2', 'Z1 Z2'];
    const exact = await run(parseQasm(program), { noise, observable, method: 'density-matrix' });
    const { expectation, standardError } = await run(parseQasm(program), {
      noise,
      observable,
      ...sampled,
      shots: 50_000,
    });
    expectation!.forEach((value, at) =>
      expect(Math.abs(value - exact.expectation![at])).toBeLessThan(5 * standardError![at]),
    );
  });
});

it('matches names and qubits exactly, and lets errors for given qubits replace those for all', async () => {
  const circuit = new Circuit(3).cz(1, 0).p(1, 0).id(1).id(2);
  const errors = [
    flip('cz', 0.5, [0, 1]),
    flip('u1', 0.5),
    flip('id', 0.1),
    flip('id', 0.2, [2]),
    flip('id', 0.5, [2]),
  ];
  const { expectation } = await run(circuit, {
    noise: { errors },
    observable: ['Z0', 'Z1', 'Z2'],
    method: 'density-matrix',
  });
  expect(distance(expectation!, [1, 0.8, 0])).toBeLessThan(1e-12);
});

it('notices a change to a model that it has read', async () => {
  const noise = { errors: [flip('x', 0.1)] };
  const chanceOfZero = async () =>
    (await run(new Circuit(1).x(0), { noise, probabilities: [0] })).probabilities![0];
  expect([await chanceOfZero(), await chanceOfZero()]).toEqual([
    expect.closeTo(0.1),
    expect.closeTo(0.1),
  ]);
  noise.errors[0].probabilities.reverse();
  expect(await chanceOfZero()).toBeCloseTo(0.9);
});

describe('an error on measure', () => {
  // It turns |+> into |0>, which no readout error could.
  const errors = [error('measure', [[on('h', 0)]], [1])];

  it('acts before the measurement, in counts, probabilities and estimates, and not in the state before', async () => {
    for (const circuit of [new Circuit(1).h(0), new Circuit(1).h(0).measure(0, 0)]) {
      const noise = { errors };
      const result = await run(circuit, { noise, shots: 50, probabilities: [0], observable: 'X0' });
      expect(result.counts).toEqual({ 0: 50 });
      expect(distance([...result.probabilities!, result.expectation!], [1, 0, 1])).toBeLessThan(
        1e-12,
      );
      expect((await run(circuit, { noise, observable: 'Z0', estimate: true })).expectation).toBe(1);
    }
  });

  it('acts at each measurement of a qubit', async () => {
    await expectCounts(new Circuit(1).measure(0, 0).measure(0, 1), [flip('measure', 0.1)], {
      '00': 0.81,
      '01': 0.01,
      '10': 0.09,
      '11': 0.09,
    });
  });
});

describe('a readout matrix', () => {
  it('has a row for each true value', async () => {
    const errors = [
      readout([
        [0.9, 0.1],
        [0.3, 0.7],
      ]),
      readout(
        [
          [1, 0],
          [0.5, 0.5],
        ],
        [1],
      ),
    ];
    await expectCounts(new Circuit(2).x(1).measureAll(), errors, {
      '00': 0.45,
      '01': 0.05,
      '10': 0.45,
      '11': 0.05,
    });
  });

  it('may be correlated, and then replaces the errors of its qubits', async () => {
    const errors = [
      readout(
        [
          [0.5, 0.5],
          [0.5, 0.5],
        ],
        [0],
      ),
      readout(JOINT, [2, 0]),
    ];
    const distribution = { '000': 0.05, '100': 0.8, '001': 0.15 };
    await expectCounts(new Circuit(3).x(2), errors, distribution);
    await expectCounts(new Circuit(3).x(2).h(0).reset(0).measureAll(), errors, distribution);
    await expectCounts(new Circuit(3).x(2).measure(0, 0), errors, { 0: 0.85, 1: 0.15 });
    const { probabilities } = await run(new Circuit(3).x(2), {
      noise: { errors },
      probabilities: [0, 1],
    });
    expect(distance(probabilities!, [0.85, 0.15, 0, 0])).toBeLessThan(1e-12);
    await expectCounts(new Circuit(1).x(0), [readout(JOINT, [2, 0])], { 0: 0.3, 1: 0.7 });
  });
});

it.each([
  [[{ ...flip('x', 0.1), noise_qubits: [[1]] }], /errors\[0\] has no field "noise_qubits"/],
  [[error('x', [[{ ...on('x', 0), condition: [0, 1] }]], [1])], /has no field "condition"/],
  [[error('x', [[on('measure', 0)]], [1])], /"measure", which qsim cannot take/],
  [[error('x', [[on('x', 0)]], [0.9])], /add up to 0.9/],
  [[error('x', [[on('x', 1)]], [1])], /on 2 qubits, but x acts on 1 qubit/],
  [
    [
      error(
        'x',
        [
          [
            on('kraus', 0, [
              [1, 0],
              [0, 0.5],
            ]),
          ],
        ],
        [1],
      ),
    ],
    /is not a channel/,
  ],
  [[error('x', [[on('rx', 0)]], [1])], /the angles of rx/],
  [[error('measure', [[on('x', 1)]], [1])], /a measure of several qubits/],
  [
    [{ type: 'plerror', operations: ['x'], instructions: [[on('h', 0)]], rates: [1] }],
    /must be a Pauli string/,
  ],
  [[readout(JOINT)], /must be 2 rows/],
  [
    [
      readout([
        [0.9, 0.2],
        [0, 1],
      ]),
    ],
    /add up to 1/,
  ],
  [[readout(JOINT, [0, 1]), readout(JOINT, [1, 2])], /share qubit 1/],
  [[readout(JOINT, [0, 1])], /measured in the middle/],
  [[{ type: 'other' }], /qerror, plerror or roerror/],
])('refuses what it cannot honour: %#', async (errors, message) => {
  await expect(
    simulate(new Circuit(3).x(0).measure(0, 0).h(0), { noise: { errors } }),
  ).rejects.toThrow(message);
});

it("puts no errors inside a standard gate that Qiskit's export defines", async () => {
  const programFor = (name: string) =>
    parseQasm(`include "stdgates.inc"; gate ${name}(t) a, b { cx a, b; rz(t) b; cx a, b; }
      qubit[2] q; ${name}(0.3) q[0], q[1];`);
  const options = {
    noise: { errors: [flip('cx', 0.2), flip('measure', 0.1, [5])] },
    probabilities: [0, 1],
  };
  expect((await run(programFor('rzz'), options)).probabilities![0]).toBeCloseTo(1, 12);
  expect((await run(programFor('own'), options)).probabilities![0]).toBeCloseTo(0.64, 12);
});
