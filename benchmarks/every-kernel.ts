// Starts every GPU kernel on small states, in one short process, for compute-sanitizer to watch.

import { place } from '#internal/devices/placement.js';
import type { Precision } from '#internal/devices/precision.js';
import { planIndexOrder } from '#internal/plan/plan.js';
import { Engine } from '#internal/statevec/engine.js';
import { execute } from '#internal/statevec/execute.js';
import { planIndexBitSwap, type BitPair } from '#internal/statevec/index-bit-swap.js';
import { Store } from '#internal/statevec/store.js';
import { run } from '#internal/simulate/run.js';
import { runBenchmark } from './command.js';
import { denseCircuit } from './dense-state.js';
import { denseGates } from './measure.js';

const QUBITS = 16;
const SHARDS = 4;

/** The Fourier matrix, which has no zero. */
function denseMatrix(qubits: number) {
  const size = 2 ** qubits;
  return Array.from({ length: size }, (_, row) =>
    Array.from({ length: size }, (_, column) => {
      const angle = (2 * Math.PI * row * column) / size;
      return { re: Math.cos(angle) / Math.sqrt(size), im: Math.sin(angle) / Math.sqrt(size) };
    }),
  );
}

/** Passes with many kinds of op, wide gates, exchanges and sampling. */
async function simulate(precision: Precision): Promise<void> {
  const circuit = denseCircuit(QUBITS);
  for (let qubit = 0; qubit < QUBITS; qubit++) {
    const [second, third] = [(qubit + 5) % QUBITS, (qubit + 11) % QUBITS];
    circuit.unitary(denseMatrix(2), [qubit, second]).cp(1, second, third);
    circuit.ccx(qubit, second, third).crx(2, third, qubit);
  }
  circuit.unitary(denseMatrix(3), [0, 7, 15]).unitary(denseMatrix(6), [1, 2, 3, 8, 12, 13]);
  await run(circuit, { backend: 'cuda', shards: SHARDS, precision, seed: 1 });
}

/** Clears, swaps, copies and sums, over regions with and without the lowest bit. */
async function move(precision: Precision): Promise<void> {
  const { placement } = await place(QUBITS, { backend: 'cuda', shards: SHARDS, precision });
  const store = await Store.allocate(QUBITS, placement);
  const { native, layout, target } = store;
  try {
    await execute(planIndexOrder(layout, target), store);
    for (const bits of [
      [13, 14],
      [0, 15],
      [0, 14, 1, 15],
      [2, 14, 9, 15],
      [1, 2],
      [14, 15],
    ]) {
      const pairs = bits.flatMap((bit, at): BitPair[] => (at % 2 ? [[bits[at - 1], bit]] : []));
      await execute([planIndexBitSwap({ pairs, mask: [] }, layout)], store);
    }
    const shards = Float64Array.from(placement.shardDevices.keys());
    for (const free of [0b11_1111_0111_1111, 0b11_1111_1111_1110, 0b110]) {
      await native.save(0, free, shards);
      native.restore(0, free, shards);
      await native.weigh(free, 0, shards, 0);
    }
  } finally {
    await native.dispose();
  }
}

/** Pauli passes of both kinds, marginals and an inner product. */
async function observe(precision: Precision): Promise<void> {
  const { placement } = await place(QUBITS, { backend: 'cuda', shards: SHARDS, precision });
  const engine = await Engine.create(QUBITS, placement);
  const strings = [0, 0b101, 0b110_0000_0011_0000].map((flips) => ({ flips, signs: 0b10_0100 }));
  try {
    await engine.apply(denseGates(QUBITS - 1));
    await engine.expectPaulis(strings);
    await engine.addPauliSum(strings, [0.5, 0.25, 0.125], QUBITS - 1);
    await engine.marginals([0, 9, 15]);
    await engine.innerProduct(engine);
  } finally {
    await engine.dispose();
  }
}

await runBenchmark({}, async () => {
  for (const precision of ['f32', 'f64'] as const) {
    await simulate(precision);
    await move(precision);
    await observe(precision);
    console.log(`${precision}: done`);
  }
});
