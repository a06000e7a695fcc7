import type { CircuitData } from '../circuit/circuit-data.js';
import { Execution } from '../circuit/classical/execution.js';
import type { Gate } from '../circuit/gates.js';
import { planBatch } from '../methods/batch/choose.js';
import { RunContext } from '../methods/context.js';
import { qubitsToStore } from '../methods/qubits-to-store.js';
import { ResultTable } from '../methods/result-table.js';
import { checkPlacementOptions, gpusAskedFor } from '../placement/options.js';
import type { PlacementOptions } from '../placement/options.js';
import { readRequest } from './read-request.js';

/** The size of the state that `run` makes, and the gates that it gives it before any chance. */
export function workOf(circuit: CircuitData, options: PlacementOptions) {
  checkPlacementOptions(options);
  const stored = qubitsToStore(circuit, options);
  const execution = new Execution(circuit);
  const batches: (readonly Gate[])[] = [];
  for (;;) {
    const { gates, end } = execution.advance();
    batches.push(stored.renumber(gates.filter((action) => action.kind === 'gate')));
    if (end.kind === 'pause') continue;
    return { batches, storedQubits: stored.count, isWhole: end.kind === 'end' };
  }
}

/** Whether `run` would simulate the circuit as a batch, if it had only the CPU. */
export async function isBatched(
  circuit: CircuitData,
  { shards, precision, threads, ...options }: PlacementOptions,
): Promise<boolean> {
  if ((gpusAskedFor(options) ?? 1) > 1) return false;
  const request = readRequest(circuit, { shards, precision, threads, backend: 'cpu', mpi: 'off' });
  return (await planBatch([new ResultTable(request)], new RunContext())) !== undefined;
}
