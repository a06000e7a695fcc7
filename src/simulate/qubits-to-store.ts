import type { Circuit } from '../circuit/circuit.js';
import { forEachInstruction } from '../circuit/instruction.js';
import { shardsAskedFor } from '../devices/candidates.js';
import { checkPlacementOptions, type PlacementOptions } from '../devices/options.js';
import { StoredQubits } from '../statevec/stored-qubits.js';

/**
 * The qubits that a run of `circuit` needs memory for: those that a gate touches, since any other is
 * 0 even when it is measured, and as many more as it takes to fill the shards that were asked for.
 */
export function qubitsToStore(circuit: Circuit, options: PlacementOptions): StoredQubits {
  checkPlacementOptions(options);
  const least = Math.min(Math.max(Math.log2(shardsAskedFor(options)), 1), circuit.qubits);
  const qubits = new Set<number>();
  forEachInstruction(circuit.instructions, (instruction) => {
    if (!('targets' in instruction)) return;
    for (const target of instruction.targets) qubits.add(target);
    for (const { qubit } of instruction.controls) qubits.add(qubit);
  });
  for (let qubit = 0; qubits.size < least; qubit++) qubits.add(qubit);
  return new StoredQubits([...qubits].sort((a, b) => a - b));
}
