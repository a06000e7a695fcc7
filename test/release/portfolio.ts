// Work that reaches each kind of CPU kernel through the public API. Every platform must give the
// results of the checkout's addon, which the conformance suite has compared with the reference.

import { Circuit, parseQasm, run, sweepTable } from 'qsim';
import type { NoiseModel, PlacementOptions, RunOptions } from 'qsim';

export interface Portfolio {
  readonly backends: string[];
  readonly counts: Record<string, unknown>;
  readonly numbers: Record<string, number[]>;
}

const NOISE: NoiseModel = {
  version: 1,
  gates: [
    { after: ['cx'], channel: 'depolarizing', p: 0.02 },
    {
      after: ['u'],
      channel: 'kraus',
      operators: [
        [
          [1, 0],
          [0, 0.96],
        ],
        [
          [0, 0.28],
          [0, 0],
        ],
      ],
    },
  ],
  readout: [{ zeroToOne: 0.01, oneToZero: 0.03 }],
};

const FEEDBACK = `OPENQASM 3; include "stdgates.inc"; qubit[3] q; bit[3] c;
  h q[0]; c[0] = measure q[0]; if (c[0]) { ry(0.7) q[1]; } cx q[1], q[2]; c[1] = measure q[1]; c[2] = measure q[2];`;

function layers(qubits: number, depth: number): Circuit {
  const circuit = new Circuit(qubits);
  for (let at = 0; at < depth * qubits; at++) {
    const [a, b, c] = [0, 1 + (at % 2), 3].map((step) => (at + step) % qubits);
    circuit.u(at + 1, 2 * at, 0.3 * at, a).cx(a, b);
    if (at % 3 === 0) circuit.rxx(0.1 * at, a, c).cp(at, b, c);
    if (at % 5 === 0) circuit.ccx(a, b, c).swap(a, c);
  }
  return circuit;
}

export async function portfolio(placement: PlacementOptions = {}): Promise<Portfolio> {
  const { backends, counts, numbers }: Portfolio = { backends: [], counts: {}, numbers: {} };
  const add = async (name: string, circuit: Circuit, options: RunOptions) => {
    const result = await run(circuit, { seed: 7, ...options, ...placement });
    const { amplitudes = [], expectation = [], entropy = [], gradient = {} } = result;
    backends.push(result.backend);
    if (result.counts) counts[name] = result.counts;
    numbers[name] = [
      amplitudes.flatMap(([, re, im]) => [re, im]),
      expectation,
      entropy,
      Object.values(gradient),
    ].flat(2) as number[];
  };
  const readings = {
    amplitudes: [0, 1, 77, 2 ** 16 - 1],
    observable: 'X0 Y7 Z15 + 0.5 Z3',
    entropy: [0, 5, 9],
  };
  await add('f64', layers(16, 2).measureAll(), { ...readings, shards: 2, shots: 200 });
  await add('f32', layers(16, 2), { ...readings, shards: 1, precision: 'f32' });
  await add('gradient', layers(14, 1).ry('a', 3).cx(3, 0), {
    observable: 'Z0 X1',
    params: { a: 0.4 },
    gradient: true,
    shards: 1,
  });
  await add('trajectories', layers(5, 2).measureAll(), {
    noise: NOISE,
    method: 'trajectories',
    shots: 200,
  });
  await add('density', layers(5, 2), {
    noise: NOISE,
    method: 'density-matrix',
    observable: 'Z0 Z1',
  });
  await add('feedback', parseQasm(FEEDBACK), { shots: 200 });
  await add('clifford', new Circuit(3).h(0).cx(0, 1).s(1).h(2).measureAll(), { shots: 200 });

  const values = Float64Array.from({ length: 64 }, (_, at) => at / 10);
  const options = { observable: 'Z0 X2', gradient: true, ...placement };
  const table = await sweepTable(
    layers(6, 2).rx('a', 0).crz('b', 0, 2),
    { names: ['a', 'b'], values },
    options,
  );
  numbers.table = [...table.expectation!, ...table.gradient!];
  return { backends: [...new Set([...backends, table.backend])], counts, numbers };
}
