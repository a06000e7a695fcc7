import type { Circuit } from './circuit.js';
import { countBits, type Measurement } from './instruction.js';

/** Gives the key in the counts for one shot, from the value that each qubit had in it. */
export type KeyOfOutcome = (bitOf: (qubit: number) => 0 | 1) => string;

const ZERO = '0'.charCodeAt(0);

/**
 * Keys as Qiskit writes them: bit 0 on the right, and registers separated by a space with the last
 * declared first. A bit that is never written is 0, and the last write wins. With no measurements,
 * the key is that of all the qubits.
 */
export function outcomeKeys(circuit: Circuit, measurements: readonly Measurement[]): KeyOfOutcome {
  const sampleAll = measurements.length === 0;
  const registers = sampleAll ? [{ name: 'qubits', size: circuit.qubits }] : circuit.registers;
  const qubitOfBit = new Map(measurements.map(({ bit, qubit }) => [bit, qubit]));

  const key = Buffer.alloc(countBits(registers) + registers.length - 1, ' ');
  const written: { position: number; qubit: number }[] = [];
  let bit = 0;
  registers.forEach(({ size }, spacesToTheRight) => {
    for (const end = bit + size; bit < end; bit++) {
      const position = key.length - 1 - bit - spacesToTheRight;
      const qubit = sampleAll ? bit : qubitOfBit.get(bit);
      key[position] = ZERO;
      if (qubit !== undefined) written.push({ position, qubit });
    }
  });

  return (bitOf) => {
    for (const { position, qubit } of written) key[position] = ZERO + bitOf(qubit);
    return key.toString('latin1');
  };
}
