// Works on each shard of a state by itself, and gathers the results.

import { Circuit, StateVector } from 'qsim';

const QUBITS = 16;

// The top two qubits choose the shard, and are 1 with probabilities 1/2 and 1/4.
const circuit = new Circuit(QUBITS);
for (let qubit = 0; qubit < QUBITS - 1; qubit++) circuit.h(qubit);
circuit.ry(Math.PI / 3, QUBITS - 1);

const state = await StateVector.create({ qubits: QUBITS, gpus: 4 });
try {
  await state.apply(circuit);
  let total = 0;
  for (const { index, device } of state.shards) {
    // Only one shard at a time is in the host's memory.
    let probability = 0;
    for (const part of await state.readShard(index)) probability += part * part;
    console.log(`shard ${index} on ${device}: ${probability.toFixed(3)}`);
    total += probability;
  }
  console.log(`together: ${total.toFixed(3)}`);
} finally {
  await state.dispose();
}
