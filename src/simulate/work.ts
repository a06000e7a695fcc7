import type { CircuitData } from '../circuit/circuit-data.js';
import { Execution } from '../circuit/execution.js';
import type { Gate } from '../circuit/gate.js';
import type { PlacementOptions } from '../devices/options.js';
import { qubitsToStore } from './qubits-to-store.js';

/** The size of the state that `run` makes, and the gates that it gives it before any chance. */
export function workOf(circuit: CircuitData, options: PlacementOptions) {
  const stored = qubitsToStore(circuit, options);
  const execution = new Execution(circuit);
  const batches: (readonly Gate[])[] = [];
  for (;;) {
    const { gates, stop } = execution.advance();
    batches.push(stored.renumber(gates.filter((action) => action.kind === 'gate')));
    if (stop.kind === 'pause') continue;
    return { batches, storedQubits: stored.count, isWhole: stop.kind === 'end' };
  }
}
