// Circuits that people run thousands of times, each with its observable.

import { Circuit, type NoiseModel, type ObservableLike } from '#internal/index.js';
import { range } from '#internal/plan/bits.js';

const LAYERS = 10;
const QAOA_LAYERS = 4;
/** About as many as a small molecule has on 12 qubits. */
const [EXCITATIONS, TERMS] = [80, 600];

export interface Ansatz {
  readonly circuit: Circuit;
  readonly observable: ObservableLike;
}

export const angleAt = (place: number) => (0.7 + 2.39 * place) % 6;

export const NOISE: NoiseModel = {
  version: 1,
  gates: [
    { after: ['cx'], channel: 'depolarizing', p: 0.02 },
    { after: ['cx', 'ry'], channel: 'thermal-relaxation', t1: 100, t2: 80, time: 0.4 },
  ],
};

/** `ry` and `rz` on each qubit and then a chain, ten times. By default each angle is a parameter. */
export function layered(
  qubits: number,
  angle: (place: number) => number | string = (place) => `a${place}`,
  chain: 'cx' | 'cz' = 'cx',
): Ansatz {
  const circuit = new Circuit(qubits);
  for (let place = 0; place < 2 * LAYERS * qubits;) {
    for (const qubit of range(qubits)) circuit.ry(angle(place++), qubit).rz(angle(place++), qubit);
    for (const qubit of range(qubits - 1)) circuit[chain](qubit, qubit + 1);
  }
  return { circuit, observable: `Z0 + Z${qubits - 1}` };
}

/** MaxCut on a ring with chords. Each layer's gates share two parameters. */
export function qaoa(qubits: number): Ansatz {
  const edges = range(qubits).flatMap((from) =>
    [1, 3].map((step) => [from, (from + step) % qubits]),
  );
  const circuit = new Circuit(qubits);
  for (const qubit of range(qubits)) circuit.h(qubit);
  for (const layer of range(QAOA_LAYERS)) {
    for (const [a, b] of edges) circuit.rzz(`2 * gamma${layer}`, a, b);
    for (const qubit of range(qubits)) circuit.rx(`2 * beta${layer}`, qubit);
  }
  return { circuit, observable: edges.map((edge) => ['ZZ', edge, 0.5] as const) };
}

/** Like coupled cluster: eight Pauli rotations for each parameter, and hundreds of such strings to measure. */
export function molecule(qubits: number): Ansatz {
  let state = 1;
  const below = (limit: number) => (state = (state * 48271) % 2147483647) % limit;
  /** Four letters on random qubits, with Z between the first two and between the last two. */
  const strings = (patterns: readonly string[]) => {
    const ends = new Set<number>();
    while (ends.size < 4) ends.add(below(qubits));
    const sorted = [...ends].sort((a, b) => a - b);
    const isBetween = (qubit: number) => sorted.filter((end) => end < qubit).length % 2 === 1;
    return patterns.map((letters) =>
      range(qubits)
        .flatMap((qubit) =>
          ends.has(qubit)
            ? letters[sorted.indexOf(qubit)] + qubit
            : isBetween(qubit)
              ? `Z${qubit}`
              : [],
        )
        .join(' '),
    );
  };
  const circuit = new Circuit(qubits);
  for (const qubit of range(qubits / 2)) circuit.x(qubit);
  for (const excitation of range(EXCITATIONS)) {
    strings('XXXY XXYX XYXX YXXX YYYX YYXY YXYY XYYY'.split(' ')).forEach((string, at) => {
      circuit.pauliRotation(`${at % 4 < 2 ? '' : '-'}t${excitation} / 4`, string);
    });
  }
  const terms = range(TERMS / 4).flatMap(() => strings(['XXYY', 'YYXX', 'XYYX', 'YXXY']));
  return {
    circuit,
    observable: terms.map((term) => `${(1 + below(99)) / 1000} ${term}`).join(' + '),
  };
}
