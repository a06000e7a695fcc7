// Work that reaches every command of the addon, and every kind of op in a pass.

import { Circuit } from '#internal/circuit/circuit.js';
import type { PlacementOptions } from '#internal/placement/options.js';
import { run } from '#internal/run/run.js';
import { StateVector } from '#internal/run/state-vector.js';
import { randomUnitary, range } from '../../support/random.js';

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
    (await state.mostLikely(3)).map(([, probability]) => probability),
  ];
  await Promise.all([state.dispose(), other.dispose()]);

  const open = mixedCircuit(qubits - 1, 0).rx('theta', 3);
  const slopes = await run(open, { ...options, observable, gradient: true, params: { theta: 1 } });
  const dynamic = mixedCircuit(qubits, 0).measure(1, 0).h(1).measure(1, 1);
  const { counts } = await run(dynamic, { ...options, shots: 20, seed: 1 });
  return [...found.flat(), ...Object.values<number>(slopes.gradient as never), counts!['00'] ?? 0];
}
