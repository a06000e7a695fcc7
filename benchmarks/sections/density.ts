// Quantum volume under a chip's noise, on a density matrix: beside Qiskit Aer on one CPU thread, and
// beside cuStateVec on a GPU.
//
// Our time is that of a whole run with 1,024 shots, on a GPU without allocating and freeing the
// state. Aer is timed from the circuit to its counts. Qiskit makes that circuit, and the model from
// its GenericBackendV2, and the state of six qubits must agree within 1e-9. Otherwise the noise is
// depolarizing and relaxation at a chip's rates. cuStateVec is given the superoperators as we have
// fused them, is timed on the gates alone at its best fusion, and must find the same <Z> on each
// qubit.

import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { dataOf } from '#internal/circuit/circuit.js';
import type { Gate } from '#internal/circuit/gates.js';
import { attachNoise } from '#internal/circuit/noise/attach.js';
import { formatTable } from '#internal/cli/format/table.js';
import { parseQasm, run, type AerNoiseModel, type Circuit } from '#internal/index.js';
import { fuse } from '#internal/methods/density/fuse.js';
import {
  channelStep,
  gateStep,
  resetStep,
  type TransferStep,
} from '#internal/methods/density/steps.js';
import { range } from '#internal/plan/bits.js';
import { CHIP_NOISE, transpiledVolume } from '../noisy-circuits.js';
import { startPeers } from '../peers.js';
import { repeat, timingOf, type Timing } from '../repeat.js';
import type { Settings } from '../settings.js';
import { formatMs, reportFault, type Section } from './section.js';
import { findAer } from './tasks.js';

const SHOTS = 1024;
/** A small run takes milliseconds, and V8 needs many of them to compile its code. */
const MIN_TIME = 1000;
const TOLERANCE = { f32: 1e-4, f64: 1e-9 };

interface DensityRow extends Timing {
  readonly qubits: number;
  readonly passes: number;
  /** `difference` is the largest among the numbers that both found. */
  readonly peer?: { readonly name: string; readonly ms: number; readonly difference: number };
}

interface AerAnswer {
  readonly program: string;
  readonly noise: AerNoiseModel;
  readonly ms: number;
  readonly kept: number[];
  readonly matrix: number[];
}

export const density: Section<DensityRow> = {
  async *measure(given) {
    const settings = { ...given, minTime: Math.max(given.minTime, MIN_TIME) };
    const { backend, precision } = settings.placement;
    const hasAer = backend === 'cpu' && precision === 'f64' && settings.peers.includes('aer');
    const python = hasAer ? await findAer(settings.pythons) : undefined;
    if (hasAer && !python) console.error('note: Qiskit Aer is left out: no Python has it');
    for (const qubits of settings.densityQubits) {
      const row = await (python
        ? besideAer(qubits, python, settings)
        : onOwnChip(qubits, settings));
      if (row.peer && !(row.peer.difference < TOLERANCE[precision]))
        reportFault(
          `on ${qubits} qubits, the density matrix is ${row.peer.difference} from that of ${row.peer.name}`,
        );
      yield row;
    }
  },

  format(rows) {
    const name = rows.find(({ peer }) => peer)?.peer?.name ?? 'peer';
    const cells = rows.map(({ qubits, passes, ms, firstMs, peer }) => [
      ...[qubits, passes].map(String),
      ...[ms, firstMs].map(formatMs),
      ...(peer
        ? [formatMs(peer.ms), (peer.ms / ms).toFixed(1), peer.difference.toExponential(1)]
        : ['', '', '']),
    ]);
    const headings = ['qubits', 'passes', 'ms', 'first ms', `${name} ms`, 'speed-up', 'difference'];
    return `Noisy quantum volume on a density matrix, with ${SHOTS} shots\n${formatTable([headings, ...cells])}`;
  },
};

/** The times of whole calls of `run`, but on a GPU without the allocation, as for its peer. */
async function timeRuns(circuit: Circuit, options: Parameters<typeof run>[1], settings: Settings) {
  let passes = 0;
  const times = await repeat(settings, async () => {
    const start = performance.now();
    const { stats, timings, backend } = await run(circuit, { ...options, shots: SHOTS });
    passes = stats.passes;
    return backend !== 'cuda' ? performance.now() - start : timings.simulateMs + timings.sampleMs;
  });
  return { qubits: circuit.qubits, passes, ...timingOf(times) };
}

function largestDifference(ours: readonly number[], theirs: readonly number[]): number {
  return ours.reduce((most, value, at) => Math.max(most, Math.abs(value - theirs[at])), 0);
}

async function besideAer(qubits: number, python: string, settings: Settings): Promise<DensityRow> {
  // This file runs from dist/benchmarks/sections, and the script stays with the sources.
  const script = fileURLToPath(
    new URL('../../../benchmarks/peers/aer_density.py', import.meta.url),
  );
  const { stdout } = await promisify(execFile)(
    python,
    [script, ...[qubits, SHOTS, settings.runs, settings.minTime].map(String)],
    {
      maxBuffer: 2 ** 28,
    },
  );
  const { program, noise, ms, kept, matrix } = JSON.parse(stdout) as AerAnswer;
  const circuit = parseQasm(program);
  const options = { noise, method: 'density-matrix', backend: 'cpu', threads: 1 } as const;
  const row = await timeRuns(circuit, options, settings);
  const { densityMatrix } = await run(circuit, { ...options, densityMatrix: kept });
  return {
    ...row,
    peer: { name: 'Qiskit Aer', ms, difference: largestDifference(densityMatrix!.flat(2), matrix) },
  };
}

/** cuStateVec is given the superoperators as qsim has fused them, and may fuse them further. */
async function onOwnChip(qubits: number, settings: Settings): Promise<DensityRow> {
  const { backend, precision, threads, shardDevices } = settings.placement;
  const circuit = transpiledVolume(qubits, settings.seed);
  const place = backend === 'cuda' ? { gpuIds: [...new Set(shardDevices)] } : { threads };
  const options = {
    noise: CHIP_NOISE,
    method: 'density-matrix',
    backend,
    precision,
    ...place,
  } as const;
  const row = await timeRuns(circuit, options, settings);
  const [peer] = await startPeers(
    settings.peers.filter((key) => key === 'custatevec'),
    settings.pythons,
    settings.placement,
  );
  if (!peer) return row;
  try {
    // The entry of Z on one qubit has the digit 3 there.
    const indices = range(qubits).map((qubit) => 3 * 4 ** qubit);
    const { expectation } = await run(circuit, {
      ...options,
      observable: range(qubits).map((qubit) => `Z${qubit}`),
    });
    const { runs, minTime } = settings;
    const { ms, amplitudes } = await peer.run({
      qubits: 2 * qubits,
      gates: superoperatorsOf(circuit),
      indices,
      precision,
      threads,
      runs,
      minTime,
    });
    return {
      ...row,
      peer: {
        name: peer.name,
        ms,
        difference: largestDifference(
          expectation!.flatMap((value) => [value, 0]),
          amplitudes,
        ),
      },
    };
  } finally {
    await peer.stop();
  }
}

function superoperatorsOf(circuit: Circuit): Gate[] {
  const { instructions } = attachNoise(dataOf(circuit), CHIP_NOISE).circuit;
  const steps = instructions.flatMap((step) =>
    step.kind === 'channel'
      ? channelStep(step.channel, step.qubits)
      : (step.kind === 'gate' && gateStep(step)) || [],
  );
  return fuse([
    ...range(circuit.qubits).map((qubit) => resetStep(qubit)),
    ...(steps as TransferStep[]),
  ]).map(({ targets, matrix }) => ({
    kind: 'gate',
    name: 'unitary',
    params: [],
    targets,
    controls: [],
    matrix: new Float64Array(2 * matrix.length).map((_, at) => (at & 1 ? 0 : matrix[at >> 1])),
  }));
}
