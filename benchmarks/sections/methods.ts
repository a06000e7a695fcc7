// How well `auto` chooses between trajectories and a density matrix, over sizes and numbers of shots.

import { formatTable } from '#internal/cli/format/table.js';
import { Circuit, run, type RunOptions } from '#internal/index.js';
import { range } from '#internal/plan/bits.js';
import { NOISE, angleAt, layered } from '../batch-circuits.js';
import { CHIP_NOISE, transpiledVolume } from '../noisy-circuits.js';
import { repeat, timeOnce, timingOf } from '../repeat.js';
import type { Settings } from '../settings.js';
import { groupBy, type Section } from './section.js';

const SIZES = [2, 4, 6, 8, 10, 12];
const SHOTS = [10, 100, 1000, 10_000, 100_000];
/** The method that `auto` did not take is stopped once it has been this many times slower. */
const PATIENCE = 3;

interface MethodRow {
  readonly circuit: string;
  readonly qubits: number;
  readonly shots: number;
  readonly isDense: boolean;
  /** Of `auto`, and of the other method unless that was stopped. */
  readonly ms: number;
  readonly otherMs?: number;
}

function circuitsOf(qubits: number, seed: number): [name: string, Circuit, RunOptions][] {
  const ghz = new Circuit(qubits).h(0);
  for (const qubit of range(qubits - 1)) ghz.cx(qubit, qubit + 1);
  return [
    ["qv, a chip's noise", transpiledVolume(qubits, seed), { noise: CHIP_NOISE }],
    ['layers, strong noise', layered(qubits, angleAt).circuit, { noise: NOISE }],
    ["ghz, a chip's noise", ghz, { noise: CHIP_NOISE }],
  ];
}

async function compare(circuit: Circuit, options: RunOptions, settings: Settings) {
  const timeOf = async (change: () => RunOptions) =>
    timingOf(
      await repeat(settings, () => timeOnce(() => run(circuit, { ...options, ...change() }))),
    ).ms;
  const isDense = (await run(circuit, options)).method === 'density-matrix';
  const ms = await timeOf(() => ({}));
  const otherMs = await timeOf(() => ({
    method: isDense ? 'trajectories' : 'density-matrix',
    signal: AbortSignal.timeout(Math.ceil(PATIENCE * ms) + 100),
  })).catch((error: Error) => {
    if (error.name !== 'TimeoutError') throw error;
    return undefined;
  });
  return { isDense, ms, otherMs };
}

export const methods: Section<MethodRow> = {
  async *measure(settings) {
    for (const qubits of SIZES.filter((size) => size <= settings.qubits)) {
      for (const [name, circuit, noise] of circuitsOf(qubits, settings.seed)) {
        for (const shots of SHOTS) {
          const options = { ...noise, shots, seed: 1, backend: 'cpu', threads: 1 } as const;
          yield { circuit: name, qubits, shots, ...(await compare(circuit, options, settings)) };
        }
      }
    }
  },

  format(rows) {
    const lossOf = ({ ms, otherMs = Infinity }: MethodRow) => Math.max(ms / otherMs, 1);
    const cells = groupBy(rows, ({ circuit }) => circuit).flatMap((own) =>
      groupBy(own, ({ qubits }) => qubits).map((row) => [
        row[0].circuit,
        String(row[0].qubits),
        ...row.map((each) => `${each.isDense ? 'D' : 'T'} ${lossOf(each).toFixed(2)}`),
      ]),
    );
    return [
      "auto's time over that of the faster method, by shots, on one CPU thread",
      formatTable([['circuit', 'qubits', ...SHOTS.map(String)], ...cells]),
      `It took a density matrix (D) or trajectories (T). The worst is ${Math.max(...rows.map(lossOf)).toFixed(2)}.`,
    ].join('\n');
  },
};
