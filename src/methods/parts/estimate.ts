// Expectation values as a device finds them: from the counts of groups of terms that are measured together.

import { replaceMeasurements } from '../../circuit/classical/mid-circuit.js';
import type { Gate } from '../../circuit/gates.js';
import { countBits, type Instruction } from '../../circuit/instruction.js';
import { NO_READINGS, type PauliTerm } from '../../circuit/readings/readings.js';
import type { RunRequest } from '../request.js';
import type { ResultTable } from '../result-table.js';
import { ShotMeans, standardErrorOf } from '../shots/means.js';
import { withoutSnapshots } from '../../circuit/readings/snapshots.js';
import type { Division } from './part.js';

/** Terms that commute qubit by qubit. */
interface Group {
  /** The letter of each qubit that is measured, in the order of the bits. */
  readonly letters: Map<number, string>;
  readonly terms: { readonly term: PauliTerm; readonly observable: number }[];
}

/** What turns each Pauli into Z. These gates take no noise. */
const TO_Z: Readonly<Record<string, readonly Gate['name'][]>> = {
  X: ['h'],
  Y: ['sdg', 'h'],
  Z: [],
};

/** Gives `expectation` and `standardError` alone. */
export function estimation(request: RunRequest): Division {
  const groups = groupsOf(request);
  const gates = withoutSnapshots(
    replaceMeasurements(request.circuit.instructions, 'final', () => []),
  );
  return {
    requests: groups.map((group, at) => measuring(request, gates, group, at)),
    merge: (table, parts) => addUp(table, parts, groups),
  };
}

/** The longest strings go first, each into the first group that it fits. */
function groupsOf({ outputs }: RunRequest): Group[] {
  const terms = outputs.observables
    .flatMap((own, observable) => own.map((term) => ({ term, observable })))
    .filter(({ term }) => term.qubits.length > 0 && term.coefficient !== 0)
    .sort((a, b) => b.term.qubits.length - a.term.qubits.length);
  const groups: Group[] = [];
  for (const each of terms) {
    const { paulis, qubits } = each.term;
    let group = groups.find(({ letters }) =>
      qubits.every((qubit, at) => (letters.get(qubit) ?? paulis[at]) === paulis[at]),
    );
    if (!group) groups.push((group = { letters: new Map(), terms: [] }));
    for (const [at, qubit] of qubits.entries()) group.letters.set(qubit, paulis[at]);
    group.terms.push(each);
  }
  return groups;
}

/** The counts of a group, in a last register, whose bits so start the keys. */
function measuring(
  request: RunRequest,
  gates: readonly Instruction[],
  { letters }: Group,
  number: number,
): RunRequest {
  const { circuit, outputs, readouts, jointReadouts } = request;
  const [measured, firstBit] = [[...letters.keys()], countBits(circuit.registers)];
  const turns = measured.flatMap((qubit) =>
    TO_Z[letters.get(qubit)!].map((name): Gate => ({
      kind: 'gate',
      name,
      params: [],
      targets: [qubit],
      controls: [],
    })),
  );
  const measurements = measured.map((qubit, at): Instruction => ({
    kind: 'measure',
    qubit,
    bit: firstBit + measured.length - 1 - at,
    readout: readouts.get(qubit),
    isJoint: jointReadouts.some(({ qubits }) => qubits.includes(qubit)),
  }));
  return {
    ...request,
    circuit: {
      ...circuit,
      qubits: measured.reduce((most, qubit) => Math.max(most, qubit + 1), circuit.qubits),
      registers: [...circuit.registers, { name: 'estimate', size: measured.length }],
      instructions: [...gates, ...turns, ...measurements],
      outputs: [],
    },
    shots: outputs.estimate,
    memory: false,
    outputs: NO_READINGS,
    stream: 4 * (number + 1),
  };
}

function addUp(table: ResultTable, parts: readonly ResultTable[], groups: readonly Group[]): void {
  const { observables, estimate: shots } = table.request.outputs;
  const signed = groups.map(({ letters, terms }) => {
    const placeOf = new Map(Array.from(letters.keys(), (qubit, at) => [qubit, at]));
    return terms.map(({ term, observable }) => ({
      ...term,
      observable,
      places: term.qubits.map((qubit) => placeOf.get(qubit)!),
    }));
  });
  for (let point = 0; point < table.request.points.count; point++) {
    const values = observables.map(
      (terms) => terms.find(({ qubits }) => qubits.length === 0)?.coefficient ?? 0,
    );
    const variances = values.map(() => 0);
    for (const [number, { counts }] of parts.entries()) {
      const means = new ShotMeans();
      for (let at = 0; at < counts[point].size; at++) {
        const [key, own] = [counts[point].keyAt(at), new Float64Array(values.length)];
        for (const { coefficient, observable, places } of signed[number])
          own[observable] += places.reduce(
            (value, place) => (key[place] === '1' ? -value : value),
            coefficient,
          );
        means.add(counts[point].shotsAt(at), own);
      }
      for (const at of values.keys())
        [values[at], variances[at]] = [
          values[at] + means.means[at],
          variances[at] + means.variance(at),
        ];
    }
    table.rowOf(table.expectation, point).set(values);
    table
      .rowOf(table.standardError, point)
      .set(observables.map((terms, at) => standardErrorOf(variances[at], shots!, terms)));
  }
}
