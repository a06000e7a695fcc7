// What gates, channels and measurements do to a density matrix. Qubits are stored positions.

import { inverseGate, matrixOn, type Gate } from '../../circuit/gates.js';
import { qubitsOf } from '../../circuit/instruction.js';
import { transferOf, type Channel, type Mixture } from '../../circuit/noise/channel.js';
import {
  phaseTransfer,
  transferOfOperators,
  transposeTransfer,
  type TransferMatrix,
} from '../../circuit/noise/transfer-matrix.js';

export interface TransferStep {
  readonly kind: 'transfer';
  readonly qubits: readonly number[];
  readonly matrix: TransferMatrix;
}

/** A mixture of Pauli strings on more than two qubits. */
export interface PauliStep {
  readonly kind: 'paulis';
  readonly qubits: readonly number[];
  readonly mixture: Mixture;
}

/** A gate is left as it is only if it has more than two qubits. */
export type Step = TransferStep | PauliStep | Gate;

const onQubit = (qubit: number, matrix: TransferMatrix): TransferStep => ({
  kind: 'transfer',
  qubits: [qubit],
  matrix,
});

/** It also starts a qubit, since the engine's first state is the identity alone. It multiplies by `trace`. */
export function resetStep(qubit: number, trace = 1): TransferStep {
  return onQubit(qubit, [trace, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, trace, 0, 0, 0]);
}

/** A measurement whose outcome nothing reads. */
export function dephasingStep(qubit: number): TransferStep {
  return onQubit(qubit, [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]);
}

/** Keeps the part in which a qubit has `value`, whose share was `probability`. */
export function projectionStep(qubit: number, value: 0 | 1, probability: number): TransferStep {
  const [same, other] = [0.5 / probability, (0.5 - value) / probability];
  return onQubit(qubit, [same, 0, 0, other, 0, 0, 0, 0, 0, 0, 0, 0, other, 0, 0, same]);
}

export function channelStep(channel: Channel, qubits: readonly number[]): Step {
  if (qubits.length > 2 && channel.kind === 'mixture' && !channel.matrices)
    return { kind: 'paulis', qubits, mixture: channel };
  return { kind: 'transfer', qubits, matrix: transferOf(channel) };
}

/** Of the gates without angles, by name and controls. */
const fixedTransfers = new Map<string, TransferMatrix>();

/** A global phase has none. */
export function gateStep(gate: Gate): Step | undefined {
  const qubits = qubitsOf(gate);
  if (qubits.length === 0) return undefined;
  if (qubits.length > 2) return gate;
  if (qubits.length === 1 && (gate.name === 'rz' || gate.name === 'p'))
    return { kind: 'transfer', qubits, matrix: phaseTransfer(gate.params[0]) };
  const isFixed = gate.params.length === 0 && !gate.matrix;
  const key = isFixed ? gate.name + (gate.controls.at(0)?.value ?? '') : '';
  const matrix = fixedTransfers.get(key) ?? transferOfOperators([matrixOn(gate, qubits)]);
  if (isFixed) fixedTransfers.set(key, matrix);
  return { kind: 'transfer', qubits, matrix };
}

/** What a step does to an observable that is measured after it. */
export function adjointStep(step: Step): Step {
  if (step.kind === 'gate') return inverseGate(step);
  return step.kind === 'paulis' ? step : { ...step, matrix: transposeTransfer(step.matrix) };
}
