import { Circuit } from '#internal/circuit/circuit.js';

/** Takes |0...0> to an entangled state in which no qubit sleeps, so that all its memory is used. */
export function denseCircuit(qubits: number): Circuit {
  const circuit = new Circuit(qubits);
  for (let qubit = 0; qubit < qubits; qubit++) circuit.ry(1 + qubit / qubits, qubit);
  for (let qubit = 1; qubit < qubits; qubit++) circuit.cx(qubit - 1, qubit);
  for (let qubit = 0; qubit < qubits; qubit++) circuit.rx(2 - qubit / qubits, qubit);
  return circuit;
}
