// What the planner achieves on the benchmark's circuits, from |0...0>. A change that makes a figure
// better updates it here; one that makes it worse needs a measurement that shows why.

import { expect, test } from 'vitest';
import { FAMILY_NAMES, benchmarkProgram } from '../../benchmarks/circuits.js';
import { parseQasm } from '../../src/index.js';
import { Layout } from '../../src/plan/layout.js';
import { Planner } from '../../src/plan/planner.js';
import type { Target } from '../../src/plan/target.js';
import { GPU, avx2Core, gatesOf } from './planning.js';

/** For each family, its passes and its exchanges. */
function costs(qubits: number, globalBits: number, target: Target): string {
  return FAMILY_NAMES.map((family) => {
    const planner = new Planner(new Layout(qubits, globalBits), target, 'switch');
    let [passes, exchanges] = [0, 0];
    for (const stage of planner.gates(gatesOf(parseQasm(benchmarkProgram(family, qubits, 0))))) {
      if (stage.swap) exchanges++;
      passes += [...stage.passes].length;
    }
    return `${family} ${passes}/${exchanges}`;
  }).join(', ');
}

test('30 qubits on one GPU', () => {
  expect(costs(30, 0, GPU)).toMatchInlineSnapshot(
    `"adder 19/0, hea 11/0, pauli 18/0, qaoa 13/0, qft 6/0, qv 29/0, rcs 13/0"`,
  );
});

test('32 qubits on 4 GPUs', () => {
  expect(costs(32, 2, GPU)).toMatchInlineSnapshot(
    `"adder 23/5, hea 13/1, pauli 21/3, qaoa 16/2, qft 7/1, qv 39/6, rcs 17/2"`,
  );
});

test('36 qubits on 16 GPUs', () => {
  expect(costs(36, 4, GPU)).toMatchInlineSnapshot(
    `"adder 26/5, hea 16/1, pauli 23/3, qaoa 19/2, qft 7/1, qv 52/8, rcs 19/2"`,
  );
});

test('24 qubits on one core', () => {
  expect(costs(24, 0, avx2Core(24))).toMatchInlineSnapshot(
    `"adder 13/0, hea 9/0, pauli 16/0, qaoa 11/0, qft 6/0, qv 15/0, rcs 10/0"`,
  );
});
