import { basename } from 'node:path';
import { dataOf } from '#internal/circuit/circuit.js';
import type { Gate } from '#internal/circuit/gates.js';
import { readProgram } from '#internal/cli/read-program.js';
import { ArgumentError } from '#internal/errors.js';
import { qubitsToStore } from '#internal/methods/qubits-to-store.js';
import { parseQasm } from '#internal/qasm/parse.js';
import { benchmarkProgram, type FamilyName } from './circuits.js';
import { gatesOf } from './gates-of.js';
import { BASES, transpile } from './transpile.js';

/** `original` leaves a circuit's gates as they were written. */
export const BASIS_CHOICES = ['original', ...BASES] as const;
export type BasisChoice = (typeof BASIS_CHOICES)[number];

/** A parsed circuit to be timed, without its final measurements. */
export interface Workload {
  readonly name: string;
  readonly basis: BasisChoice;
  readonly qubits: number;
  readonly gates: readonly Gate[];
}

function parseWorkload(name: string, program: string): Workload {
  const circuit = parseQasm(program, { file: name });
  return { name, basis: 'original', qubits: circuit.qubits, gates: gatesOf(circuit) };
}

export function familyWorkload(family: FamilyName, qubits: number, seed: number): Workload {
  const workload = parseWorkload(family, benchmarkProgram(family, qubits, seed));
  // A circuit that has been routed has been compiled too.
  return family === 'routed' ? { ...inBasis(workload, 'cz'), basis: 'original' } : workload;
}

/** Qubits that no gate touches are dropped, so that no simulator spends time on them. */
export async function fileWorkload(path: string): Promise<Workload> {
  const { file, text } = await readProgram(path, new AbortController().signal);
  const circuit = parseQasm(text, { file });
  const stored = qubitsToStore(dataOf(circuit), {});
  const gates = stored.renumber(gatesOf(circuit));
  if (gates.length === 0) throw new ArgumentError(`${file} has no gates to time.`);
  return { name: basename(file, '.qasm'), basis: 'original', qubits: stored.count, gates };
}

export function inBasis(workload: Workload, basis: BasisChoice): Workload {
  if (basis === 'original') return workload;
  const { name, qubits, gates } = workload;
  return { ...parseWorkload(name, transpile(qubits, gates, basis)), basis };
}
