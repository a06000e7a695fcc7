// What a point, a noisy shot or a separate run of a small circuit takes, when there are many of them.
//
// A batch grows fourfold until it takes --min-time, and its whole time counts. In f64 the peer is
// Aer's estimator on the CPU, and on the GPU cuStateVec's batched calls, which need CuPy. Its first
// energy must agree. The noise is 2% depolarizing on cx, and relaxation after cx and ry.

import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { formatTable } from '#internal/cli/format/table.js';
import { LIBRARY_CONTEXT } from '#internal/methods/context.js';
import { run, runAll, sweepTable, type RunOptions } from '#internal/index.js';
import { range } from '#internal/plan/bits.js';
import { NOISE, angleAt, layered, molecule, qaoa, type Ansatz } from '../batch-circuits.js';
import { timeOnce } from '../repeat.js';
import type { Settings } from '../settings.js';
import { groupBy, reportFault, type Section } from './section.js';

/** A batch grows to at most so many points or shots, and so many circuits. */
const [MAX_ITEMS, MAX_CIRCUITS] = [65_536, 4096];
const THREADED_QUBITS = 12;
const PEERS = {
  cpu: { key: 'aer', name: 'Qiskit Aer' },
  cuda: { key: 'custatevec', name: 'cuStateVec' },
} as const;

interface BatchRow {
  readonly work: string;
  readonly qubits: number;
  readonly us: number;
}

/** Makes what so many items need, untimed, and gives the work. */
type Prepare = (count: number) => () => Promise<unknown>;

function swept({ circuit, observable }: Ansatz, options: RunOptions) {
  const names = circuit.parameters;
  return (count: number) => {
    const values = new Float64Array(count * names.length).map((_, place) => angleAt(place));
    return () => sweepTable(circuit, { names, values }, { observable, ...options });
  };
}

function worksOf(qubits: number, options: RunOptions): [work: string, Prepare, most: number][] {
  const { observable } = layered(qubits);
  const fresh = (count: number) =>
    range(count).map((at) => layered(qubits, (place) => angleAt(1000 * at + place)).circuit);
  const oneByOne =
    (keepsPlans: boolean): Prepare =>
    (count) => {
      const circuits = fresh(count);
      return async () => {
        for (const circuit of circuits) {
          if (!keepsPlans) LIBRARY_CONTEXT.plans.clear();
          await run(circuit, { observable, ...options });
        }
      };
    };
  const together: Prepare = (count) => {
    const circuits = fresh(count);
    return () => runAll(circuits, { observable, ...options });
  };
  const measured = fresh(1)[0].measureAll();
  const noisy: Prepare = (shots) => () =>
    run(measured, { shots, noise: NOISE, method: 'trajectories', ...options });
  return [
    ["a sweep's point", swept(layered(qubits), options), MAX_ITEMS],
    ['with its gradient', swept(layered(qubits), { gradient: true, ...options }), MAX_ITEMS],
    ['with cz for cx', swept(layered(qubits, undefined, 'cz'), options), MAX_ITEMS],
    ['a point of QAOA', swept(qaoa(qubits), options), MAX_ITEMS],
    ['a point of a molecule', swept(molecule(qubits), options), MAX_ITEMS],
    ['a noisy shot', noisy, MAX_ITEMS],
    ['a circuit of runAll', together, MAX_CIRCUITS],
    ['a separate run', oneByOne(true), MAX_CIRCUITS],
    ['the same with no plan kept', oneByOne(false), MAX_CIRCUITS],
  ];
}

/** From a batch that has grown until it takes `minTime`. A GPU needs hundreds of items to be busy. */
async function microsecondsEach(
  prepare: Prepare,
  most: number,
  { minTime }: Settings,
  fewest = 4,
): Promise<number> {
  for (let count = fewest; ; count *= 4) {
    const ms = await timeOnce(prepare(count));
    if (ms > minTime || 4 * count > most) return (1000 * ms) / count;
  }
}

/** The peer's time for a point, if it is there and finds the same energy. */
async function timePeer(
  qubits: number,
  energy: number,
  { peers, pythons, placement }: Settings,
): Promise<BatchRow | undefined> {
  const { key, name } = PEERS[placement.backend === 'cuda' ? 'cuda' : 'cpu'];
  if (!peers.includes(key) || placement.precision !== 'f64') return undefined;
  // This file runs from dist/benchmarks/sections, and the scripts stay with the sources.
  const script = fileURLToPath(
    new URL(`../../../benchmarks/peers/${key}_batch.py`, import.meta.url),
  );
  let reason;
  for (const python of pythons) {
    try {
      const { stdout } = await promisify(execFile)(python, [
        script,
        `${qubits}`,
        `${placement.threads}`,
      ]);
      const { us, first } = JSON.parse(stdout) as { us: number; first: number };
      if (Math.abs(first - energy) < 1e-9)
        return { work: `a sweep's point in ${name}`, qubits, us };
      return void reportFault(
        `the energy on ${qubits} qubits is ${energy}, and in ${name} ${first}`,
      );
    } catch (error) {
      reason = (error as Error).message.trim().split('\n').at(-1);
    }
  }
  return void console.error(`note: ${name} is left out: ${reason}`);
}

export const batches: Section<BatchRow> = {
  async *measure(settings) {
    const { backend, precision, threads, shardDevices } = settings.placement;
    const options = {
      backend,
      precision,
      threads,
      ...(backend === 'cuda' && { gpuIds: [...new Set(shardDevices)] }),
    };
    for (const qubits of settings.batchQubits) {
      const { expectation } = await swept(layered(qubits), options)(1)();
      for (const [work, prepare, most] of worksOf(qubits, options)) {
        const fewest = backend === 'cuda' && work !== 'a separate run' ? 1024 : 4;
        yield { work, qubits, us: await microsecondsEach(prepare, most, settings, fewest) };
      }
      const theirs = await timePeer(qubits, expectation![0], settings);
      if (theirs) yield theirs;
    }
  },
  format: (rows) => `Microseconds for each item of a batch, by qubits\n${formatRows(rows)}`,
};

export const batchThreads: Section<BatchRow> = {
  async *measure(settings) {
    const qubits = Math.min(THREADED_QUBITS, settings.qubits);
    for (const threads of settings.threadCounts) {
      const prepare = swept(layered(qubits), {
        backend: 'cpu',
        precision: settings.placement.precision,
        threads,
      });
      yield {
        work: `${threads}`,
        qubits,
        us: await microsecondsEach(prepare, MAX_ITEMS, settings),
      };
    }
  },
  format: (rows) => `Microseconds for a sweep's point, by threads and qubits\n${formatRows(rows)}`,
};

function formatRows(rows: readonly BatchRow[]): string {
  const sizes = [...new Set(rows.map(({ qubits }) => qubits))];
  return formatTable([
    ['', ...sizes.map(String)],
    ...groupBy(rows, ({ work }) => work).map((own) => [
      own[0].work,
      ...sizes.map((size) =>
        String(Number(own.find(({ qubits }) => qubits === size)?.us.toPrecision(3)) || ''),
      ),
    ]),
  ]);
}
