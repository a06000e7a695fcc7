import type { CircuitData } from '../circuit/circuit-data.js';
import { Execution } from '../circuit/classical/execution.js';
import type { Gate } from '../circuit/gates.js';
import { qubitsToStore } from '../methods/qubits-to-store.js';
import { checkPlacementOptions, type PlacementOptions } from '../placement/options.js';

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
