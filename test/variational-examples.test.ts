import { expect, it } from 'vitest';
import { randomState, range } from './support/random.js';
import { runNode } from './support/processes.js';
import { expectationOf, pauliImage, type Term } from './support/reference-observables.js';

async function outputOf(example: string): Promise<string> {
  const { status, stdout, stderr } = await runNode([`examples/${example}.js`]);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return stdout;
}

/** By powers of (number of terms - H), whose largest eigenvalue belongs to the ground state. */
function groundEnergy(qubits: number, terms: readonly Term[]): number {
  let state = randomState(qubits, 1);
  for (let turn = 0; turn < 200; turn++) {
    const images = terms.map(([label]) => pauliImage(state, label));
    const next = state.map((part, at) => images.reduce((sum, each) => sum + part - each[at], 0));
    const norm = Math.hypot(...next);
    state = next.map((part) => part / norm);
  }
  return expectationOf(state, terms);
}

it('finds the ground state of a Heisenberg chain by VQE', async () => {
  const terms = range(5).flatMap((left) =>
    ['XX', 'YY', 'ZZ'].map((pair): Term => [pair + 'I'.repeat(left), 1]),
  );
  const excess = Number(/(\S+)\n$/.exec(await outputOf('vqe'))?.[1]) - groundEnergy(6, terms);
  expect(excess).toBeGreaterThan(-1e-6);
  expect(excess).toBeLessThan(1e-3);
});

it('finds a largest cut by QAOA', async () => {
  const output = await outputOf('qaoa');
  const [swept, ascended] = output.match(/\d+\.\d+/g)!.map(Number);
  expect(swept).toBeGreaterThan(10);
  expect(ascended).toBeGreaterThan(swept);
  expect(output).toContain('cuts 12 of 15 edges');
});
