// States that are large enough to be sliced or paged, held to the results of one shard on the CPU.

import { expect } from 'vitest';
import { benchmarkProgram, type FAMILY_NAMES } from '../../benchmarks/circuits.js';
import { parseQasm, run, type RunOptions, type RunResult } from '../../src/index.js';

export type Family = (typeof FAMILY_NAMES)[number];

const askedOf = (qubits: number) => ({
  shots: 300,
  seed: 5,
  amplitudes: [0, 77, 2 ** qubits - 3],
  probabilities: [qubits - 1, 2],
  observable: `X0 Z${qubits - 1} - Y${qubits - 2} X5`,
});

const expected = new Map<string, Promise<RunResult>>();

/** Gives the result, for a look at its shards and stats. */
export async function expectAsOnOneShard(family: Family, qubits: number, options: RunOptions) {
  const circuit = parseQasm(benchmarkProgram(family, qubits, 3));
  const key = `${family} ${qubits}`;
  if (!expected.has(key))
    expected.set(key, run(circuit, { ...askedOf(qubits), backend: 'cpu', shards: 1, mpi: 'off' }));
  const right = await expected.get(key)!;
  const found = await run(circuit, { ...askedOf(qubits), ...options });
  const numbersOf = ({ amplitudes, probabilities, expectation }: RunResult) =>
    [...amplitudes!.flat(), ...probabilities!, expectation].map(Number);
  expect(numbersOf(found)).toEqual(numbersOf(right).map((own): unknown => expect.closeTo(own, 12)));
  expect(found.counts).toEqual(right.counts);
  return found;
}
