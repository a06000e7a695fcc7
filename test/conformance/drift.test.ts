// In f32, the rounding errors of a gate that is repeated must not add up.

import { describe, expect, it } from 'vitest';
import { StateVector } from '../../src/index.js';
import { cpuInstructionSets } from '../../src/platform/addon.js';
import { buildCircuit } from '../support/build-circuit.js';
import { range } from '../support/random.js';
import {
  applyOperator,
  distance,
  evolve,
  operatorOf,
  step,
  zeroState,
} from '../support/reference.js';
import { CHECKING_ADDON, describeTarget, select, type Target } from '../support/targets.js';
import { withState } from '../support/with-state.js';

const QUBITS = 8;
const STEPS = 400;

const options = { precision: 'f32', shards: 1 } as const;
const TARGETS: Target[] = [
  ...cpuInstructionSets().map((instructionSet): Target => ({
    options: { ...options, backend: 'cpu' },
    instructionSet,
  })),
  { options: { ...options, backend: 'cuda', gpus: 1 }, addon: CHECKING_ADDON },
];

const TERMS = {
  XXZ: (edge: number[], angle: number) => [
    step('rxx', edge, angle),
    step('ryy', edge, angle),
    step('rzz', edge, angle / 2),
  ],
  Ising: (edge: number[], angle: number) => [
    step('rzz', edge, angle),
    step('rx', [edge[0]], angle),
  ],
};

describe.each(Object.entries(TERMS))(`${STEPS} Trotter steps of the %s model`, (_, termsOf) => {
  it.each([0.01, 0.3])('stay within 1e-5 at the angle %f', async (angle) => {
    const start = range(QUBITS).map((qubit) => step('ry', [qubit], 1 + qubit));
    const layer = range(QUBITS).flatMap((qubit) => termsOf([qubit, (qubit + 1) % QUBITS], angle));
    const [expected, operators] = [evolve(zeroState(QUBITS), start), layer.map(operatorOf)];
    for (const operator of range(STEPS).flatMap(() => operators)) applyOperator(expected, operator);
    const circuit = buildCircuit(QUBITS, start.concat(range(STEPS).flatMap(() => layer)));
    for (const target of TARGETS) {
      const creation = StateVector.create({ qubits: QUBITS, ...select(target, QUBITS) });
      const found = await withState(creation, async (state) => {
        await state.apply(circuit);
        return state.toArray();
      });
      expect(distance(found, expected), describeTarget(target)).toBeLessThan(1e-5);
    }
  });
});
