// What the planner's tests share: machines to plan for, and circuits as gates.

import type { Circuit } from '../../src/circuit/circuit.js';
import type { Gate } from '../../src/circuit/gate.js';
import { cpuTarget, gpuTarget } from '../../src/plan/target.js';

/** The kernels' shapes in single precision. */
export const GPU = gpuTarget({
  minTileBits: 13,
  maxTileBits: 13,
  registerBits: 5,
  laneBits: 0,
  bankBits: 4,
});

export const avx2Core = (qubits: number) =>
  cpuTarget(
    { minTileBits: 6, maxTileBits: 15, registerBits: 3, laneBits: 3, bankBits: 0 },
    qubits,
    1,
  );

export const gatesOf = (circuit: Circuit) => circuit.instructions as Gate[];
