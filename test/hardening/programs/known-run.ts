import assert from 'node:assert/strict';
import { Circuit } from '#internal/circuit/circuit.js';
import type { PlacementOptions } from '#internal/placement/options.js';
import { run } from '#internal/run/run.js';

/** Makes cos(angle / 2) |0...0> + sin(angle / 2) |1...1>, whose gates cross all the shards. */
export function catCircuit(qubits: number, angle: number): Circuit {
  const circuit = new Circuit(qubits).ry(angle, 0);
  for (let qubit = 1; qubit < qubits; qubit++) circuit.cx(qubit - 1, qubit);
  return circuit;
}

export function checkCat({ re }: { re: number }, angle: number): void {
  assert(Math.abs(re - Math.sin(angle / 2)) < 1e-6, `${re} is not sin(${angle} / 2)`);
}

/** A whole run, which throws unless its result is right. */
export async function runCat(qubits: number, angle: number, options: PlacementOptions) {
  const amplitudes = [2 ** qubits - 1];
  const result = await run(catCircuit(qubits, angle), { ...options, amplitudes, shots: 8 });
  checkCat({ re: result.amplitudes![0][1] }, angle);
  for (const key of Object.keys(result.counts!)) assert.match(key, /^(0+|1+)$/);
}
