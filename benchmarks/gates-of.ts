import { dataOf, type Circuit } from '#internal/circuit/circuit.js';
import { Execution } from '#internal/circuit/classical/execution.js';
import type { Gate } from '#internal/circuit/gates.js';
import { ArgumentError } from '#internal/errors.js';

/** The gates before a circuit's final measurements. One whose shots may branch is refused. */
export function gatesOf(circuit: Circuit): Gate[] {
  const { gates, end } = new Execution(dataOf(circuit)).advance();
  if (end.kind === 'end' && gates.every((action) => action.kind === 'gate')) return gates;
  throw new ArgumentError('only gates and final measurements can be timed beside the peers.');
}
