// Checks what a caller wants read from a state.

import { ArgumentError, LimitError } from '../../errors.js';
import { describeList, describeValue } from '../../wording.js';
import { checkOptions, checkQubits, copyQubitList } from '../arguments.js';
import type { Snapshot } from '../instruction.js';
import { isObservableList, readObservables } from './observable.js';
import type { ObservableLike, Width } from './observable.js';
import type { Readings } from './readings.js';

/** One observable, or an array of them. */
export type Observables = ObservableLike | readonly ObservableLike[];

/** What to read from a state. In a list of qubits, the first is the least significant. */
export interface ReadingOptions<Asked extends Observables = Observables> {
  /** Indices of amplitudes. Shots must not branch. */
  readonly amplitudes?: readonly (number | bigint)[];
  /** Qubits whose joint distribution is wanted. */
  readonly probabilities?: readonly number[];
  /** A sum of Pauli strings, or an array of them, whose expectation value is wanted. */
  readonly observable?: Asked;
  /** Qubits whose reduced density matrix is wanted. */
  readonly densityMatrix?: readonly number[];
  /** Qubits whose von Neumann entropy is wanted, in bits. */
  readonly entropy?: readonly number[];
}

export const READING_NAMES = [
  'amplitudes',
  'probabilities',
  'observable',
  'densityMatrix',
  'entropy',
];

/** The most qubits of each reading, and what to do past that. */
const LIMITS = {
  probabilities: [24, 'Ask for the most likely outcomes instead.'],
  densityMatrix: [10, 'Ask for expectation values or the entropy instead.'],
  entropy: [Infinity, ''],
} as const;

export function readReadings(options: ReadingOptions, width: Width): Readings {
  const { amplitudes, observable } = options;
  const qubitsFor = (name: keyof typeof LIMITS) => {
    const given = options[name];
    return given === undefined ? undefined : checkReadQubits(name, given, width.qubits);
  };
  return {
    observables: observable === undefined ? [] : readObservables(observable, width),
    areSeveral: isObservableList(observable),
    amplitudes: amplitudes === undefined ? undefined : checkIndices(amplitudes, width.qubits),
    probabilities: qubitsFor('probabilities'),
    densityMatrix: qubitsFor('densityMatrix'),
    entropy: qubitsFor('entropy'),
  };
}

export function readSnapshot(
  label: unknown,
  outputs: ReadingOptions | undefined,
  width: Width,
): Snapshot {
  if (typeof label !== 'string' || label === '') {
    throw new ArgumentError(`snapshot: the label must be some text, not ${describeValue(label)}`);
  }
  if (outputs === undefined) return { kind: 'snapshot', label, qubits: [] };
  checkOptions('snapshot', outputs, READING_NAMES);
  return { kind: 'snapshot', label, qubits: [], readings: readReadings(outputs, width) };
}

export function checkReadQubits(
  name: keyof typeof LIMITS,
  given: readonly number[],
  width: number,
): number[] {
  const qubits = copyQubitList(name, 'its value', given);
  if (qubits.length === 0) throw new ArgumentError(`${name}: name at least one qubit`);
  checkQubits(name, qubits, width);
  const [limit, remedy] = LIMITS[name];
  if (qubits.length <= limit) return qubits;
  throw new LimitError(
    `${name}: ${qubits.length} qubits are too many; the limit is ${limit}. ${remedy}`,
  );
}

export function checkIndex(index: unknown, qubits: number): bigint {
  if (typeof index !== 'bigint' && !(typeof index === 'number' && Number.isInteger(index))) {
    throw new ArgumentError(
      `an index must be a whole number or a bigint, not ${describeValue(index)}.`,
    );
  }
  if (index < 0 || BigInt(index) >> BigInt(qubits) > 0n) {
    throw new ArgumentError(
      `index ${index} is out of range: ${qubits} qubits have the indices 0 to 2^${qubits} - 1.`,
    );
  }
  if (typeof index === 'number' && !Number.isSafeInteger(index)) {
    throw new ArgumentError(
      `index ${index} is too large for a number to hold exactly. Give a bigint, such as 2n ** 60n.`,
    );
  }
  return BigInt(index);
}

function checkIndices(indices: readonly (number | bigint)[], qubits: number): bigint[] {
  if (!Array.isArray(indices)) {
    throw new ArgumentError(
      `amplitudes must be an array of indices, such as [0, 5], not ${describeList(indices)}.`,
    );
  }
  return Array.from(indices, (index: number | bigint) => checkIndex(index, qubits));
}
