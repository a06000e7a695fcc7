import type { Snapshot } from '../../circuit/instruction.js';
import { ArgumentError } from '../../errors.js';

export function snapshotPragma({ label, readings }: Snapshot): string {
  const start = `#pragma qsim snapshot ${/^[\w.-]+$/.test(label) ? label : JSON.stringify(label)}`;
  if (!readings) return start;
  const { observables, areSeveral, amplitudes, ...lists } = readings;
  if (amplitudes?.some((index) => index > Number.MAX_SAFE_INTEGER)) {
    throw new ArgumentError(
      "toQasm: a snapshot's index past 2^53 cannot be written; ask the run for that amplitude",
    );
  }
  const sums = observables.map((terms) =>
    terms.map(({ paulis, qubits, coefficient }) => [paulis, qubits, coefficient]),
  );
  return `${start} ${JSON.stringify({ ...lists, amplitudes: amplitudes?.map(Number), observable: areSeveral ? sums : sums.at(0) })}`;
}
