// Work that reaches every command of the addon, and every kind of op in a pass.

import { Circuit } from '../../../src/circuit/circuit.js';
import type { NoiseModel } from '../../../src/circuit/noise/model.js';
import type { PlacementOptions } from '../../../src/placement/options.js';
import { run } from '../../../src/run/run.js';
import { StateVector } from '../../../src/run/state-vector.js';
import { batchRun, batchTable } from '../../support/batches.js';
import { randomUnitary, range } from '../../support/random.js';

const NOISE: NoiseModel = {
  version: 1,
  gates: [
    { after: ['cx'], channel: 'depolarizing', p: 0.3 },
    { after: ['ry'], channel: 'amplitude-damping', p: 0.02 },
  ],
  readout: [{ zeroToOne: 0.1, oneToZero: 0.2 }],
};

function mixedCircuit(qubits: number, layers: number): Circuit {
  const circuit = new Circuit(qubits);
  for (const qubit of range(qubits)) circuit.ry(0.3 + qubit, qubit);
  for (const layer of range(layers)) {
    const [a, b, c] = [0, 1, 2].map((step) => qubits - 1 - ((3 * layer + 5 * step) % qubits));
    circuit
      .unitary(randomUnitary('dense', 2, layer), [a, b])
      .cp(1, b, c)
      .ccx(a, b, c);
    circuit.crx(2, c, a).unitary(randomUnitary('dense', 2, layer), [b, c], { controls: [a] });
    circuit.ccz(a, b, c).h(a).cx(a, 0).rzz(0.7, b, c).h(b);
  }
  return circuit;
}

/** Numbers that depend on no placement. The shards need 13 qubits each to be full. */
export async function runEveryKernel(
  qubits: number,
  layers: number,
  options: PlacementOptions,
): Promise<number[]> {
  const circuit = mixedCircuit(qubits, layers).unitary(randomUnitary('dense', 3, 1), [0, 7, 12]);
  const observable = `0.5 Z0 Z5 - X1 Y${qubits - 2} + Y3`;
  const state = await StateVector.create({ qubits, ...options });
  const other = await StateVector.fromArray(new Float32Array(2 << qubits).fill(0.01), options);
  await state.apply(circuit);
  await state.swapIndexBits([[0, qubits - 1]], { mask: [[5, 1]] });
  await state.swapIndexBits([[1, 9]]);
  await state.sample(50, { seed: 1 });
  await state.save(`state-${process.pid}`);
  const { re, im } = await state.innerProduct(other);
  const found = [
    [re, im, await state.expectation(observable)],
    [...(await state.toArray({ start: 100, count: 100 }))],
    [...(await state.probabilities([0, 6, qubits - 1]))],
    [await state.entropy([1, qubits - 1]), await state.entropy(range(7))],
    (await state.mostLikely(3)).map(([, probability]) => probability),
  ];
  await Promise.all([state.dispose(), other.dispose()]);

  const open = mixedCircuit(qubits - 1, 0).rx('theta', 3);
  const sharded = { shards: options.gpus ?? 1, ...options };
  const slopes = await run(open, { ...sharded, observable, gradient: true, params: { theta: 1 } });
  const dynamic = mixedCircuit(qubits, 0).measure(1, 0).h(1).measure(1, 1);
  const { counts } = await run(dynamic, { ...sharded, shots: 20, seed: 1 });
  const noisy = mixedCircuit(qubits >> 1, 0)
    .cx(0, 5)
    .rx('theta', 5)
    .cx(5, 2)
    .ccx(2, 0, 1)
    .cx(3, 4);
  const exact = await run(noisy, {
    ...sharded,
    noise: NOISE,
    observable: 'X1 Z5',
    gradient: true,
    params: { theta: 1 },
    probabilities: range(6),
  });
  const numbers = [
    ...exact.probabilities!,
    exact.gradient!.theta,
    ...found.flat(),
    ...Object.values<number>(slopes.gradient as never),
    counts!['00'] ?? 0,
  ];
  // A batch keeps each state whole on a device, so it cannot run under a limit that splits one.
  return [...numbers, ...(await runBatches({ ...options, gpuMemory: undefined }))];
}

/** Every statement of a batch program, on states that fit in a tile and on some that do not. */
export async function runBatches(options: PlacementOptions): Promise<number[]> {
  const found: number[] = [];
  for (const qubits of [6, 15]) {
    const open = mixedCircuit(qubits, 1)
      .unitary(randomUnitary('dense', 5, 1), range(5))
      .rx('sin(a) * b', 3)
      .cp('a', 0, 5);
    const table = { names: ['a', 'b'], values: Float64Array.of(1, 2, 3, 4) };
    const asked = {
      observable: ['X0 Y5 - Z2', 'Y3'],
      gradient: true,
      probabilities: [4, 1],
      amplitudes: [3],
    };
    const swept = await batchTable(open, { ...options, ...asked, weights: [1, 2, 3, 4] }, table);
    const dynamic = mixedCircuit(qubits, 0)
      .cx(0, 1)
      .measure(1, 0)
      .ifEquals(0, 1, (then) => then.swap(2, 3))
      .reset(1)
      .measureAll();
    const noisy = await batchRun(dynamic, {
      ...options,
      noise: NOISE,
      shots: 12,
      seed: 1,
      observable: 'Z1 X2',
    });
    found.push(
      ...swept.expectation,
      ...swept.gradient,
      ...swept.probabilities,
      noisy.expectation as number,
    );
  }
  const clifford = new Circuit(7)
    .h(0)
    .cx(0, 6)
    .measure(6, 0)
    .reset(6)
    .cz(1, 2)
    .s(3)
    .cx(4, 5)
    .measureAll();
  const { counts } = await batchRun(clifford, {
    ...options,
    noise: { ...NOISE, gates: NOISE.gates!.slice(0, 1) },
    shots: 50,
    seed: 1,
  });
  return [...found, Object.keys(counts!).length];
}
