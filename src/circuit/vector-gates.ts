// The instructions that a vector of numbers gives: a state to prepare, or the diagonal of a unitary.
//
// Both are matrices on the lowest few qubits, one for each value of the others, which control it. So
// they take memory, and time, in proportion to the vector's length.

import { ArgumentError, LimitError } from '../errors.js';
import { describeValue, plural } from '../wording.js';
import type { Control, Gate } from './gates.js';
import type { Instruction } from './instruction.js';
import { identity, type Matrix } from './matrix.js';
import { partsOf, rowsOf, type ComplexLike } from './user-matrix.js';

/** An entry for each basis state. A typed array may also have two: re and im. */
export type VectorLike =
  readonly ComplexLike[] | Float64Array | Float32Array | { toArray(): unknown };

const MAX_QUBITS = { initialize: 20, diagonal: 16 };
const TARGETS = 3;
/** How far a norm or a magnitude may be from 1, which single precision meets. It is then made 1. */
const TOLERANCE = 1e-6;

/** Resets the qubits, and prepares the state with these amplitudes on them. */
export function initialization(given: unknown, qubits: readonly number[]): Instruction[] {
  const amplitudes = readVector('initialize', given, qubits.length);
  const length = lengthOf(amplitudes);
  if (!(Math.abs(length - 1) <= TOLERANCE)) {
    throw new ArgumentError(
      `initialize: the amplitudes have the norm ${length}; divide each by that`,
    );
  }
  const resets = qubits.map((qubit) => ({ kind: 'reset', qubit }) as const);
  return asCall('initialize', qubits, [...resets, ...preparation(amplitudes, qubits)]);
}

/** Gates that take |0...0> to a state, given as re, im, re, im, ... and of any length above 0. */
export function preparation(amplitudes: Float64Array, qubits: readonly number[]): Gate[] {
  const parts = partsByControls(amplitudes, qubits);
  const lengths = new Float64Array(2 * parts.length);
  const gates = parts.flatMap((part, value) => {
    const length = (lengths[2 * value] = lengthOf(part));
    return length > 0
      ? controlledBy(value, qubits, reflectionOnto(part.map((each) => each / length)))
      : [];
  });
  return parts.length > 1 ? preparation(lengths, qubits.slice(TARGETS)).concat(gates) : gates;
}

export function diagonalGates(
  given: unknown,
  qubits: readonly number[],
  controls: readonly Control[] = [],
): Instruction[] {
  const entries = readVector('diagonal', given, qubits.length);
  for (let at = 0; at < entries.length; at += 2) {
    const magnitude = Math.hypot(entries[at], entries[at + 1]);
    entries[at] /= magnitude;
    entries[at + 1] /= magnitude;
    if (Math.abs(magnitude - 1) <= TOLERANCE) continue;
    throw new ArgumentError(
      `diagonal: entry ${at / 2} has the magnitude ${magnitude}; a unitary's entries have 1`,
    );
  }
  const gates = partsByControls(entries, qubits).map((part, value) => {
    const size = part.length / 2;
    const matrix = identity(size);
    for (let row = 0; row < size; row++)
      matrix.set(part.subarray(2 * row, 2 * row + 2), 2 * row * (size + 1));
    const gate = controlledBy(value, qubits, matrix);
    return { ...gate, controls: [...controls, ...gate.controls] };
  });
  const name = `${['', 'c'][controls.length] ?? 'mc'}diagonal`;
  return asCall(name, [...controls.map(({ qubit }) => qubit), ...qubits], gates);
}

function readVector(name: keyof typeof MAX_QUBITS, given: unknown, qubits: number): Float64Array {
  if (qubits > MAX_QUBITS[name]) {
    throw new LimitError(
      `${name}: ${qubits} qubits are too many; the limit is ${MAX_QUBITS[name]}`,
    );
  }
  const size = 2 ** qubits;
  const isTyped = given instanceof Float64Array || given instanceof Float32Array;
  const list = isTyped ? given : rowsOf(given);
  const isInterleaved = isTyped && given.length === 2 * size;
  if (
    !(isTyped || Array.isArray(list)) ||
    ((list as unknown[]).length !== size && !isInterleaved)
  ) {
    const found = isTyped || Array.isArray(list) ? (list as unknown[]).length : describeValue(list);
    throw new ArgumentError(
      `${name}: give an array of ${size} numbers for ${plural(qubits, 'qubit')}, not ${found}`,
    );
  }
  const vector = new Float64Array(2 * size);
  for (let at = 0; at < size; at++) {
    const entry = isInterleaved ? [given[2 * at], given[2 * at + 1]] : (list as unknown[])[at];
    // A mathjs column has rows of one entry.
    const [re, im] = partsOf(Array.isArray(entry) && entry.length === 1 ? entry[0] : entry);
    if (!Number.isFinite(re) || !Number.isFinite(im)) {
      throw new ArgumentError(
        `${name}: entry ${at} is ${describeValue(entry)}; write a finite number, or two of them as [re, im] or { re, im }`,
      );
    }
    vector[2 * at] = re as number;
    vector[2 * at + 1] = im as number;
  }
  return vector;
}

function lengthOf(vector: Float64Array): number {
  return vector.length <= 2 << TARGETS
    ? Math.hypot(...vector)
    : Math.sqrt(vector.reduce((sum, part) => sum + part * part, 0));
}

function partsByControls(vector: Float64Array, qubits: readonly number[]): Float64Array[] {
  const length = 2 << Math.min(qubits.length, TARGETS);
  return Array.from({ length: vector.length / length }, (_, at) =>
    vector.subarray(at * length, (at + 1) * length),
  );
}

function controlledBy(value: number, qubits: readonly number[], matrix: Matrix): Gate {
  const controls = qubits
    .slice(TARGETS)
    .map((qubit, at) => ({ qubit, value: (value >> at) & 1 ? 1 : 0 }) as const);
  return {
    kind: 'gate',
    name: 'unitary',
    params: [],
    targets: qubits.slice(0, TARGETS),
    controls,
    matrix,
  };
}

/** A unitary whose first column is v: with p the phase of v[0] and w = v + p |0>, p (w w† / (1 + |v[0]|) - I). */
function reflectionOnto(vector: Float64Array): Matrix {
  const size = vector.length / 2;
  const first = Math.hypot(vector[0], vector[1]);
  const angle = Math.atan2(vector[1], vector[0]);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const w = vector.with(0, vector[0] + cos).with(1, vector[1] + sin);
  const matrix = new Float64Array(2 * size * size);
  for (let row = 0, at = 0; row < 2 * size; row += 2) {
    for (let column = 0; column < 2 * size; column += 2, at += 2) {
      const re =
        (w[row] * w[column] + w[row + 1] * w[column + 1]) / (1 + first) - (row === column ? 1 : 0);
      const im = (w[row + 1] * w[column] - w[row] * w[column + 1]) / (1 + first);
      matrix[at] = cos * re - sin * im;
      matrix[at + 1] = cos * im + sin * re;
    }
  }
  return matrix;
}

/** A noise model then sees them as one instruction of this name. */
function asCall(name: string, qubits: readonly number[], steps: Instruction[]): Instruction[] {
  return steps.with(-1, { ...(steps.at(-1) as Gate), call: { name, qubits, gates: steps.length } });
}
