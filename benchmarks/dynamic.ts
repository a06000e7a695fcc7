// Measures how a run scales with the length of its program, and with the shots of a dynamic one.

import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { numberFlag } from '#internal/cli/flags.js';
import { formatTable } from '#internal/cli/format/table.js';
import { PLACEMENT_FLAGS } from '#internal/cli/placement-flags.js';
import { formatBytes } from '#internal/wording.js';
import { runBenchmark } from './command.js';
import type { ProgramCost, ProgramRequest } from './dynamic-probe.js';
import { median } from './statistics.js';

const FLAGS = {
  gates: numberFlag('N', 'The length of the long program; 1e6 by default'),
  qubits: numberFlag('N', 'The width of the dynamic program; 22 by default'),
  shots: numberFlag('N', 'Its shots; 10,000 by default'),
  runs: numberFlag('N', 'Timed runs, of which the median counts; 3 by default'),
  ...PLACEMENT_FLAGS,
};

const LONG_PROGRAM_QUBITS = 10;
const MEASUREMENTS = 4;
const LAYERS_BETWEEN_MEASUREMENTS = 3;

function program(qubits: number, bits: number, lines: readonly string[]): string {
  const header = `OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[${qubits}];\ncreg c[${qubits}];`;
  const registers = Array.from({ length: bits }, (_, bit) => `creg m${bit}[1];`);
  return [header, ...registers, lines.join('\n'), 'measure q -> c;\n'].join('\n');
}

/** Layers of a rotation on each qubit and a chain of CX, with angles that never repeat. */
function layers(qubits: number, gates: number, first = 0): string[] {
  return Array.from({ length: gates }, (_, offset) => {
    const at = first + offset;
    const qubit = at % qubits;
    if (Math.floor(at / qubits) % 2 === 1) return `cx q[${qubit}],q[${(qubit + 1) % qubits}];`;
    const angles = [1, 2, 3].map((factor) => ((factor * (at + 1) * Math.SQRT2) % 3).toFixed(8));
    return `u3(${angles.join()}) q[${qubit}];`;
  });
}

/** Each measurement steers a gate, and the qubit goes on being used. */
function dynamicProgram(qubits: number): string {
  const gates = 2 * qubits * LAYERS_BETWEEN_MEASUREMENTS;
  const parts = Array.from({ length: MEASUREMENTS }, (_, bit) => [
    `measure q[${bit % qubits}] -> m${bit}[0];`,
    `if (m${bit} == 1) x q[${qubits - 1}];`,
    ...layers(qubits, gates, (bit + 1) * gates),
  ]);
  return program(qubits, MEASUREMENTS, [...layers(qubits, gates), ...parts.flat()]);
}

/** A peak of memory never comes down, so each run gets a process of its own. */
async function probe(text: string, options: ProgramRequest): Promise<ProgramCost> {
  const script = fileURLToPath(new URL('dynamic-probe.js', import.meta.url));
  const running = promisify(execFile)(process.execPath, [script, JSON.stringify(options)]);
  running.child.stdin?.end(text);
  return JSON.parse((await running).stdout) as ProgramCost;
}

await runBenchmark(FLAGS, async (flags) => {
  const { gates = 1e6, qubits = 22, shots = 10_000, runs = 3, ...placement } = flags;
  const long = (length: number) => ({
    name: `${length} gates on ${LONG_PROGRAM_QUBITS} qubits`,
    text: program(LONG_PROGRAM_QUBITS, 0, layers(LONG_PROGRAM_QUBITS, length)),
    shots: 1024,
  });
  const dynamic = (count: number) => ({
    name: `${MEASUREMENTS} measurements in ${qubits} qubits`,
    text: dynamicProgram(qubits),
    shots: count,
  });

  const rows = [['program', 'shots', 'passes', 'ms', 'ratio', 'peak memory']];
  for (const pair of [
    [long(Math.ceil(gates / 10)), long(gates)],
    [dynamic(1), dynamic(shots)],
  ]) {
    let firstMs: number | undefined;
    for (const { name, text, shots } of pair) {
      const costs: ProgramCost[] = [];
      do costs.push(await probe(text, { ...placement, shots, seed: 1 }));
      while (costs.length < runs);
      const ms = median(costs.map((cost) => cost.ms));
      firstMs ??= ms;
      rows.push([
        name,
        ...[shots, costs[0].passes].map(String),
        ...[ms, ms / firstMs].map((figure) => figure.toFixed(1)),
        formatBytes(Math.max(...costs.map((cost) => cost.peakBytes))),
      ]);
    }
  }
  console.log(formatTable(rows));
});
