// The same Qiskit code on qsim's Python package and on Aer. peers/python_tasks.py defines and times it.
//
// Both get the same pubs, in f64 on one core, and a time is from the call to its result. They take
// turns, and the first turn is left out of the medians. Exact values must agree within 1e-9, and
// each bit's mean within five standard errors. The UCC circuit is transpiled beforehand, as Aer
// needs, and its Hamiltonian is of random Jordan-Wigner strings.

import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { formatTable } from '#internal/cli/format/table.js';
import { formatMs, reportFault, type Section } from './section.js';
import { findAer } from './tasks.js';

const TASKS = {
  vqe: '200 calls of a 4-qubit VQE',
  ucc: '12-qubit UCC, 600 terms',
  classifier: '2,000 points, 8 qubits',
  chip: "100,000 shots under a chip's noise",
  feedback: '5,000 shots of 30 rounds of feedback',
  trotter: '22 magnetisations, 22 qubits',
};

interface PythonRow {
  readonly task: keyof typeof TASKS;
  readonly ms: number;
  readonly firstMs: number;
  readonly aerMs: number;
  readonly agrees: boolean;
}

/** This file runs from dist/benchmarks/sections. */
const inProject = (path: string) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

export const python: Section<PythonRow> = {
  async *measure({ peers, pythons, runs }) {
    if (!peers.includes('aer')) return;
    const program = await findAer(pythons);
    if (program === undefined)
      return console.error('note: Python is left out: no Python has Qiskit Aer');
    const command = [process.execPath, inProject('dist/cli/main.js')].map((word) =>
      JSON.stringify(word),
    );
    const env = {
      ...process.env,
      PYTHONPATH: inProject('python'),
      QSIM_COMMAND: command.join(' '),
      OMP_NUM_THREADS: '1',
      RAYON_NUM_THREADS: '1',
    };
    for (const task of Object.keys(TASKS) as PythonRow['task'][]) {
      const words = [inProject('benchmarks/peers/python_tasks.py'), task, String(runs)];
      const { stdout } = await promisify(execFile)(program, words, { env });
      const row = { task, ...(JSON.parse(stdout) as Omit<PythonRow, 'task'>) };
      if (!row.agrees) reportFault(`the task ${task} has another answer than in Aer`);
      yield row;
    }
  },

  format(rows) {
    const cells = rows.map(({ task, ms, firstMs, aerMs, agrees }) => [
      TASKS[task],
      ...[ms, firstMs, aerMs].map(formatMs),
      agrees ? (aerMs / ms).toFixed(1) : 'DIFFERS',
    ]);
    const mean = Math.exp(
      rows.reduce((sum, { ms, aerMs }) => sum + Math.log(aerMs / ms), 0) / rows.length,
    );
    return [
      "Qiskit's primitives, in f64 on one core",
      formatTable([['task', 'ms', 'first ms', 'Aer ms', 'speed-up'], ...cells]),
      `Geometric mean of the speed-ups: ${mean.toFixed(1)}`,
    ].join('\n');
  },
};
