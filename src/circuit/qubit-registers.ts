// The names that a program gave its qubits. Only pictures use them, so a circuit does not carry them.

import type { Circuit } from './circuit.js';
import type { Register } from './instruction.js';

const declared = new WeakMap<Circuit, readonly Register[]>();

/** Notes the quantum registers of a circuit, which together must hold all its qubits. */
export function nameQubits(circuit: Circuit, registers: readonly Register[]): Circuit {
  declared.set(circuit, registers);
  return circuit;
}

/** The registers that the circuit's program declared, or else one register `q`. */
export function qubitRegisters(circuit: Circuit): readonly Register[] {
  return declared.get(circuit) ?? [{ name: 'q', size: circuit.qubits }];
}
