import { dataOf, type Circuit } from '../../src/circuit/circuit.js';
import { Execution } from '../../src/circuit/classical/execution.js';
import type { Gate } from '../../src/circuit/gates.js';
import { keyOf } from '../support/internals.js';

/** Stands in for a state: what a qubit is seen to be once it has been the target of so many gates. */
export type Oracle = (qubit: number, gatesSoFar: number) => 0 | 1;

/** Follows one shot to its end. `stops` are the outcomes that it asked for on the way. */
export function oneShot(circuit: Circuit, oracle: Oracle = () => 1) {
  const execution = new Execution(dataOf(circuit));
  const gates: Gate[] = [];
  const stops: string[] = [];
  const counts = new Uint32Array(circuit.qubits);
  const outcomeOf = (qubit: number) => oracle(qubit, counts[qubit]);
  for (;;) {
    const { gates: next, end } = execution.advance();
    for (const gate of next) {
      if (gate.kind !== 'gate') continue;
      gates.push(gate);
      for (const target of gate.targets) counts[target]++;
    }
    if (end.kind === 'end') break;
    if (!('qubit' in end)) continue;
    stops.push(`${end.kind} ${end.qubit}`);
    execution.resolve(outcomeOf(end.qubit));
  }
  return {
    gates,
    stops,
    finalQubits: execution.finalQubits,
    key: keyOf(circuit, execution, outcomeOf),
  };
}
