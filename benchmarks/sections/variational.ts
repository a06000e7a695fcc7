// What expectation values and gradients cost, each beside the work that it is measured against.

import { Circuit } from '#internal/circuit/circuit.js';
import { readObservable } from '#internal/circuit/readings/observable.js';
import { formatTable } from '#internal/cli/format/table.js';
import { run } from '#internal/run/run.js';
import { PauliSums } from '#internal/statevec/observe/pauli-sums.js';
import { StoredQubits } from '#internal/statevec/stored-qubits.js';
import { withShardedState } from '../measure.js';
import { repeat, timeOnce } from '../repeat.js';
import { median } from '../statistics.js';
import { familyWorkload } from '../workloads.js';
import { formatMs, type Section } from './section.js';

const GRADIENT_QUBITS = 20;
const GRADIENT_LAYERS = 5;

function heisenbergChain(qubits: number): string {
  const bond = (left: number) => [...'XYZ'].map((pauli) => `${pauli}${left} ${pauli}${left + 1}`);
  return Array.from({ length: qubits - 1 }, (_, left) => bond(left).join(' + ')).join(' + ');
}

/** Layers of `ry` and `rz` on each qubit and then a chain of `cx`, with a parameter for each angle. */
function ansatz(qubits: number): Circuit {
  const circuit = new Circuit(qubits);
  for (let layer = 0; layer < GRADIENT_LAYERS; layer++) {
    for (let qubit = 0; qubit < qubits; qubit++) {
      circuit.ry(`y${layer}_${qubit}`, qubit).rz(`z${layer}_${qubit}`, qubit);
    }
    for (let qubit = 1; qubit < qubits; qubit++) circuit.cx(qubit - 1, qubit);
  }
  return circuit;
}

interface ObservableRow {
  readonly qubits: number;
  readonly terms: number;
  readonly passes: number;
  readonly ms: number;
  readonly circuitMs: number;
}

/** The terms are measured on the state that `hea` leaves, with its waiting phases and all. */
export const observable: Section<ObservableRow> = {
  async *measure(settings) {
    const { qubits, placement, seed } = settings;
    const { gates } = familyWorkload('hea', qubits, seed);
    const terms = readObservable(heisenbergChain(qubits), { qubits });
    const sums = new PauliSums([terms], StoredQubits.all(qubits));
    const runs = await withShardedState(qubits, placement, async (sharded) => {
      await sharded.apply(gates);
      return repeat(settings, async () => {
        const circuitMs = await timeOnce(() => {
          sharded.reset();
          return sharded.apply(gates);
        });
        const before = sharded.stats.passes;
        const ms = await timeOnce(() => sums.measure(sharded));
        return { circuitMs, ms, passes: sharded.stats.passes - before };
      });
    });
    yield {
      qubits,
      terms: terms.length,
      passes: runs[0].passes,
      ms: median(runs.map((run) => run.ms)),
      circuitMs: median(runs.map((run) => run.circuitMs)),
    };
  },

  format(rows) {
    const table = formatTable([
      ['qubits', 'terms', 'passes', 'ms', 'hea ms', 'over hea'],
      ...rows.map(({ qubits, terms, passes, ms, circuitMs }) => [
        ...[qubits, terms, passes].map(String),
        ...[ms, circuitMs].map(formatMs),
        (ms / circuitMs).toFixed(2),
      ]),
    ]);
    return `The energy of a Heisenberg chain, beside the circuit hea\n${table}`;
  },
};

interface GradientRow {
  readonly qubits: number;
  readonly parameters: number;
  /** The memory for the gradient, over that for the energy. */
  readonly states: number;
  readonly ms: number;
  readonly energyMs: number;
}

/** Whole calls of `run`, allocation included, in turns. */
export const gradient: Section<GradientRow> = {
  async *measure(settings) {
    const qubits = Math.min(settings.qubits, GRADIENT_QUBITS);
    const { backend, precision, threads, shardDevices } = settings.placement;
    const circuit = ansatz(qubits);
    const options = {
      ...{ backend, precision, threads, shards: shardDevices.length },
      ...(backend === 'cuda' && { gpuIds: [...new Set(shardDevices)] }),
      params: Object.fromEntries(
        circuit.parameters.map((name, at) => [name, 3 * Math.sin(settings.seed + at)]),
      ),
      observable: heisenbergChain(qubits),
    };
    const runOnce = async (gradient: boolean) => {
      const startedAt = performance.now();
      const { shards } = await run(circuit, { ...options, gradient });
      return { ms: performance.now() - startedAt, bytes: shards[0].bytes };
    };
    const runs = await repeat(settings, async () => [await runOnce(false), await runOnce(true)]);
    yield {
      qubits,
      parameters: circuit.parameters.length,
      states: runs[0][1].bytes / runs[0][0].bytes,
      ms: median(runs.map(([, both]) => both.ms)),
      energyMs: median(runs.map(([energy]) => energy.ms)),
    };
  },

  format(rows) {
    const table = formatTable([
      ['qubits', 'parameters', 'states', 'ms', 'energy ms', 'over energy'],
      ...rows.map(({ qubits, parameters, states, ms, energyMs }) => [
        ...[qubits, parameters, states].map(String),
        ...[ms, energyMs].map(formatMs),
        (ms / energyMs).toFixed(2),
      ]),
    ]);
    return `The energy with its gradient, beside the energy alone\n${table}`;
  },
};
