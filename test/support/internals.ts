// Adapters between the library's values and the forms in which its parts take them.

import { circuitOf, dataOf, type Circuit } from '../../src/circuit/circuit.js';
import { keyRegisters, type Execution } from '../../src/circuit/execution.js';
import type { Instruction, Register } from '../../src/circuit/instruction.js';
import { bindParameters, readBinding } from '../../src/circuit/parameters.js';
import { KeyWriter, recordOf } from '../../src/circuit/shot-record.js';
import type { PackedResult, RunResult } from '../../src/simulate/run.js';
import { histogramOf } from '../../src/statevec/counts.js';

export function assembleCircuit(
  qubits: number,
  registers: Register[],
  instructions: Instruction[],
): Circuit {
  return circuitOf({ qubits, registers, instructions, parameters: [], outputs: [] });
}

export function withValues(circuit: Circuit, values: unknown): Circuit {
  const data = dataOf(circuit);
  return circuitOf(bindParameters(data, readBinding(data.parameters, values)));
}

/** The key of a shot that has ended, whose qubits have these values. */
export function keyOf(
  circuit: Circuit,
  execution: Execution,
  valueOf: (qubit: number) => 0 | 1,
): string {
  return new KeyWriter(keyRegisters(dataOf(circuit))).keyOf(
    recordOf(execution.template(), valueOf),
  );
}

export function packed({ counts, ...others }: RunResult): PackedResult {
  const entries = Object.entries(counts ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  return { ...others, ...(counts && { counts: histogramOf(entries) }) };
}

/** What a command gives for stdout. */
export async function textOf(output: Promise<Iterable<string>>): Promise<string> {
  return [...(await output)].join('');
}
