// What can be read from a state: at the end of a run, or at a snapshot on the way.

/** `paulis[k]`, which is X, Y or Z, acts on `qubits[k]`. The qubits rise; the identity has none. */
export interface PauliTerm {
  readonly coefficient: number;
  readonly paulis: string;
  readonly qubits: readonly number[];
}

/** Terms with different strings, in the order in which each was first written. */
export type Observable = readonly PauliTerm[];

/** In each list of qubits, the first is the least significant. */
export interface Readings {
  readonly amplitudes?: readonly bigint[];
  /** @internal With `amplitudes`: the whole state too, where histories are kept apart. */
  readonly state?: boolean;
  readonly probabilities?: readonly number[];
  readonly observables: readonly Observable[];
  /** Whether the caller gave an array of observables, and so gets arrays of results. */
  readonly areSeveral: boolean;
  readonly densityMatrix?: readonly number[];
  readonly entropy?: readonly number[];
}

export const NO_READINGS: Readings = { observables: [], areSeveral: false };

/** The qubits on which the readings depend, among the `width` of a circuit. */
export function qubitsRead(readings: Readings, width: number): number[] {
  if (readings.amplitudes) return Array.from({ length: width }, (_, qubit) => qubit);
  const { probabilities = [], densityMatrix = [], entropy = [], observables } = readings;
  const read = new Set([...probabilities, ...densityMatrix, ...entropy]);
  for (const terms of observables)
    for (const { qubits } of terms) for (const qubit of qubits) read.add(qubit);
  return [...read].filter((qubit) => qubit < width);
}

/** The same readings with each qubit `q` replaced by `places[q]`. */
export function moveReadings(readings: Readings, places: readonly number[]): Readings {
  const moved = (qubits?: readonly number[]) => qubits?.map((qubit) => places[qubit]);
  const moveTerm = ({ coefficient, paulis, qubits }: PauliTerm): PauliTerm => {
    const order = [...qubits.keys()].sort((a, b) => places[qubits[a]] - places[qubits[b]]);
    return {
      coefficient,
      paulis: order.map((at) => paulis[at]).join(''),
      qubits: order.map((at) => places[qubits[at]]),
    };
  };
  const moveIndex = (index: bigint) =>
    places.reduce((sum, place, at) => sum | (((index >> BigInt(at)) & 1n) << BigInt(place)), 0n);
  return {
    amplitudes: readings.amplitudes?.map(moveIndex),
    probabilities: moved(readings.probabilities),
    observables: readings.observables.map((terms) => terms.map(moveTerm)),
    areSeveral: readings.areSeveral,
    densityMatrix: moved(readings.densityMatrix),
    entropy: moved(readings.entropy),
  };
}
