import type { Gate } from './gate.js';

/** Measures a qubit in the computational basis and writes the outcome to a classical bit. */
export interface Measurement {
  readonly kind: 'measure';
  readonly qubit: number;
  readonly bit: number;
}

/** One step of a circuit. */
export type Instruction = Gate | Measurement;

/** A named run of classical bits. Bits are numbered across registers in the order declared. */
export interface Register {
  readonly name: string;
  readonly size: number;
}

/** The most qubits that a circuit may declare. Far fewer can be simulated. */
export const MAX_CIRCUIT_QUBITS = 100_000;

/** The most classical bits that a circuit may have, over all its registers. */
export const MAX_CIRCUIT_BITS = 100_000;

/** The number of bits in all of `registers`. */
export function countBits(registers: readonly Register[]): number {
  return registers.reduce((sum, register) => sum + register.size, 0);
}

/** The same instruction with each qubit `q` replaced by `qubits[q]`. */
export function mapQubits(instruction: Instruction, qubits: readonly number[]): Instruction {
  if (instruction.kind === 'measure') return { ...instruction, qubit: qubits[instruction.qubit] };
  return {
    ...instruction,
    targets: instruction.targets.map((target) => qubits[target]),
    controls: instruction.controls.map(({ qubit, value }) => ({ qubit: qubits[qubit], value })),
  };
}
