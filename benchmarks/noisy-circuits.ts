// Circuits and noise for the sections on density matrices.

import { circuitOf } from '#internal/circuit/circuit.js';
import type { Circuit, NoiseModel } from '#internal/index.js';
import { familyWorkload, inBasis } from './workloads.js';

/** About that of a superconducting chip. Times are in microseconds. */
export const CHIP_NOISE: NoiseModel = {
  version: 1,
  gates: [
    { after: ['sx', 'x'], channel: 'depolarizing', p: 0.0002 },
    { after: ['sx', 'x'], channel: 'thermal-relaxation', t1: 150, t2: 120, time: 0.04 },
    { after: ['cx'], channel: 'depolarizing', p: 0.003 },
    { after: ['cx'], channel: 'thermal-relaxation', t1: 150, t2: 120, time: 0.4 },
  ],
  readout: [{ zeroToOne: 0.01, oneToZero: 0.02 }],
};

/** Quantum volume in `rz`, `sx`, `x` and `cx`. */
export function transpiledVolume(qubits: number, seed: number): Circuit {
  const { gates } = inBasis(familyWorkload('qv', qubits, seed), 'cx');
  return circuitOf({ qubits, registers: [], instructions: gates, parameters: [], outputs: [] });
}
