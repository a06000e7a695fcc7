// What the planner's tests share: machines to plan for, and circuits as gates.

import { Circuit } from '../../src/circuit/circuit.js';
import type { Gate } from '../../src/circuit/gates.js';
import { range } from '../../src/plan/bits.js';
import { Layout } from '../../src/plan/layout.js';
import { lower } from '../../src/plan/lower/lower.js';
import { OperationKind, type Operation } from '../../src/plan/operation.js';
import { cpuTarget, gpuTarget } from '../../src/plan/target.js';

/** The kernels' shapes in single precision. */
export const GPU = gpuTarget({
  minTileBits: 12,
  maxTileBits: 13,
  registerBits: 5,
  laneBits: 0,
  bankBits: 4,
  pauliTileBits: 12,
});

export const avx2Core = (qubits: number) =>
  cpuTarget(
    {
      minTileBits: 6,
      maxTileBits: 15,
      registerBits: 3,
      laneBits: 3,
      bankBits: 0,
      pauliTileBits: 12,
    },
    qubits,
    1,
  );

export const gatesOf = (circuit: Circuit) => circuit.instructions as Gate[];

/** The layout of a state in which no qubit sleeps. */
export function awake(qubits: number, globalBits = 0): Layout {
  const layout = new Layout(qubits, globalBits);
  return layout.with({ asleep: layout.asleep - layout.qubitWires });
}

export function layer(qubits: number): Circuit {
  return range(qubits).reduce((circuit, q) => circuit.ry(1 + q, q), new Circuit(qubits));
}

export const operationsOf = (circuit: Circuit) =>
  lower(gatesOf(circuit), awake(circuit.qubits)).operations;

/** Each operation as its kind and its targets. */
export const listed = (operations: readonly Operation[]) =>
  operations.map(({ kind, targets }) => [OperationKind[kind], ...targets].join(' '));
