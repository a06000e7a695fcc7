// Starts every GPU kernel on small states, in one short process, for compute-sanitizer to watch.

import { place } from '#internal/devices/place.js';
import type { Precision } from '#internal/placement/precision.js';
import { run } from '#internal/run/run.js';
import { swapIndexBits, type BitPair } from '#internal/statevec/index-bit-swap.js';
import { marginals } from '#internal/statevec/observe/distribution.js';
import { overlap } from '#internal/statevec/observe/overlap.js';
import { addPauliSum, expectPaulis } from '#internal/statevec/observe/paulis.js';
import { ShardedState } from '#internal/statevec/sharded-state.js';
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
  const store = await ShardedState.allocate(QUBITS, placement);
  const { native } = store;
  try {
    for (const bits of [
      [13, 14],
      [0, 15],
      [0, 14, 1, 15],
      [2, 14, 9, 15],
      [1, 2],
      [14, 15],
    ]) {
      const pairs = bits.flatMap((bit, at): BitPair[] => (at % 2 ? [[bits[at - 1], bit]] : []));
      await swapIndexBits(store, { pairs, mask: [] });
    }
    const shards = Float64Array.from(placement.shardDevices.keys());
    for (const free of [0b11_1111_0111_1111, 0b11_1111_1111_1110, 0b110]) {
      await native.copyOut(0, free, shards);
      native.copyBack(0, free, shards);
      await native.weigh(free, 0, shards, 0);
    }
  } finally {
    await native.dispose();
  }
}

/** Pauli passes of both kinds, marginals and an inner product. */
async function observe(precision: Precision): Promise<void> {
  const { placement } = await place(QUBITS, { backend: 'cuda', shards: SHARDS, precision });
  const sharded = await ShardedState.allocate(QUBITS, placement);
  const strings = [0, 0b101, 0b110_0000_0011_0000].map((flips) => ({ flips, signs: 0b10_0100 }));
  try {
    await sharded.apply(denseGates(QUBITS - 1));
    await expectPaulis(sharded, strings);
    await addPauliSum(sharded, strings, [0.5, 0.25, 0.125], QUBITS - 1);
    await marginals(sharded, [0, 9, 15]);
    await overlap(sharded, sharded);
  } finally {
    await sharded.dispose();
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
