// Observables: real sums of Pauli strings, and the forms in which callers give them.

import { ArgumentError } from '../../errors.js';
import { describeValue, plural } from '../../wording.js';
import type { CircuitData } from '../circuit-data.js';
import { MAX_CIRCUIT_QUBITS } from '../instruction.js';
import { readTerms, type WrittenTerm } from './observable-text.js';
import type { Observable } from './readings.js';
import { partsOf } from '../user-matrix.js';

type Coefficient = number | { readonly re: number; readonly im: number };

/**
 * Text, such as `0.5 Z0 Z1 - 1.2 X3` or what OpenFermion prints; or a list as in Qiskit, of
 * `[label, coefficient]` with qubit 0 on the label's right, or of `[paulis, qubits, coefficient]`.
 */
export type ObservableLike =
  | string
  | readonly (
      | readonly [label: string, coefficient: Coefficient]
      | readonly [paulis: string, qubits: readonly number[], coefficient: Coefficient]
    )[];

/** An imaginary part this small, beside the largest coefficient, is taken for rounding. */
const ROUNDING = 1e-10;

/** The qubits that an observable may name: a circuit's or a state's, or any of a chip's. */
export type Width = Pick<CircuitData, 'qubits' | 'declarations'>;

/** A message shows a label of up to this many letters. */
const MAX_SHOWN_LETTERS = 200;

/** An optimiser gives the same texts again and again, so some are kept as they were read. */
const recent = new Map<string, Observable>();
const [MAX_KEPT, MAX_KEPT_TEXT] = [64, 2 ** 18];

/** Checks an observable. Errors start with `what`. */
export function readObservable(given: unknown, width: Width, what = 'observable'): Observable {
  const key =
    typeof given === 'string' &&
    given.length <= MAX_KEPT_TEXT &&
    `${width.qubits} ${width.declarations?.hasPhysicalQubits} ${given}`;
  try {
    const terms = (key && recent.get(key)) || collect(writtenTerms(given), width);
    if (recent.size === MAX_KEPT) recent.clear();
    if (key) recent.set(key, terms);
    return terms;
  } catch (error) {
    if (!(error instanceof ArgumentError)) throw error;
    throw new ArgumentError(`${what}: ${error.message}`);
  }
}

/** Whether `given` is several observables, and not the list of one's terms. */
export function isObservableList(given: unknown): given is readonly unknown[] {
  return Array.isArray(given) && given.length > 0 && !isTerm(given[0]) && !isTerm(given);
}

/** Checks one observable or several. */
export function readObservables(given: unknown, width: Width): Observable[] {
  if (!isObservableList(given)) return [readObservable(given, width)];
  return Array.from(given, (each, at) => readObservable(each, width, `observable ${at + 1}`));
}

function isTerm(item: unknown): item is readonly [string, ...unknown[]] {
  if (!Array.isArray(item) || typeof item[0] !== 'string') return false;
  return item.length > 1 && typeof item.at(-1) !== 'string' && !Array.isArray(item.at(-1));
}

function writtenTerms(given: unknown): WrittenTerm[] {
  if (typeof given === 'string') return readTerms(given);
  if (Array.isArray(given) && given.length > 0) return Array.from(given, listedTerm);
  throw new ArgumentError(
    `expected text such as '0.5 Z0 Z1 - X3', or a list such as [['IZZ', 0.5]], ` +
      `not ${describeValue(given)}`,
  );
}

function listedTerm(item: unknown, at: number): WrittenTerm {
  if (isTerm(item) && item.length <= 3) {
    const [re, im] = partsOf(item.at(-1));
    const qubits = item.length === 3 ? item[1] : undefined;
    const areNumbers = typeof re === 'number' && typeof im === 'number';
    if (areNumbers && (item.length === 2 || Array.isArray(qubits))) {
      return { re, im, paulis: item[0], qubits: qubits as number[] | undefined };
    }
  }
  throw new ArgumentError(
    `term ${at + 1} must be like ['IZZ', 0.5] or ['ZZ', [0, 1], 0.5], not ${describeValue(item)}`,
  );
}

/** Adds up the terms that have the same string, after which each coefficient must be real. */
function collect(written: readonly WrittenTerm[], width: Width): Observable {
  const sums = new Map<string, { re: number; im: number; paulis: string; qubits: number[] }>();
  let largest = 0;
  for (const term of written) {
    const factors = factorsOf(term, width);
    const name = factors.map(({ letter, qubit }) => `${letter}${qubit}`).join(' ') || 'I';
    const paulis = factors.map(({ letter }) => letter).join('');
    const sum = sums.get(name) ?? { re: 0, im: 0, paulis, qubits: factors.map((f) => f.qubit) };
    sums.set(name, sum);
    sum.re += term.re;
    sum.im += term.im;
    if (!Number.isFinite(sum.re) || !Number.isFinite(sum.im)) {
      throw new ArgumentError(`the coefficient of ${name} is not a finite number`);
    }
    largest = Math.max(largest, Math.abs(term.re), Math.abs(term.im));
  }
  return Array.from(sums, ([name, { re, im, paulis, qubits }]) => {
    if (Math.abs(im) > ROUNDING * largest) {
      throw new ArgumentError(
        `the coefficient of ${name} has the imaginary part ${im}, so the sum is not Hermitian; ` +
          'give the real and the imaginary parts as two observables',
      );
    }
    return { coefficient: re, paulis, qubits };
  });
}

function factorsOf(term: WrittenTerm, circuit: Width): { letter: string; qubit: number }[] {
  const { paulis } = term;
  const width = circuit.declarations?.hasPhysicalQubits ? MAX_CIRCUIT_QUBITS : circuit.qubits;
  if (!/^[IXYZ]*$/.test(paulis)) {
    throw new ArgumentError(`the label ${describeValue(paulis)} may have only I, X, Y and Z`);
  }
  if (!term.qubits && paulis.length < circuit.qubits && /[XYZ]/.test(paulis))
    throw shortLabel(paulis, circuit.qubits);
  const qubits = term.qubits ?? Array.from(paulis, (_, at) => paulis.length - 1 - at);
  if (qubits.length !== paulis.length) {
    throw new ArgumentError(
      `${describeValue(paulis)} is given ${plural(qubits.length, 'qubit')}; give one for each letter`,
    );
  }
  const factors = Array.from(qubits, (qubit, at) => ({ letter: paulis[at], qubit }));
  for (const { qubit } of factors) {
    if (Number.isInteger(qubit) && qubit >= 0 && qubit < width) continue;
    throw new ArgumentError(
      `qubit ${describeValue(qubit)} is out of range for ${plural(width, 'qubit')}, numbered from 0`,
    );
  }
  factors.sort((a, b) => a.qubit - b.qubit);
  const twice = factors.find(({ qubit }, at) => at > 0 && qubit === factors[at - 1].qubit);
  if (twice) {
    throw new ArgumentError(
      `a term has qubit ${twice.qubit} twice; put + or - between terms, or multiply the two out`,
    );
  }
  return factors.filter(({ letter }) => letter !== 'I');
}

/** Routing moves a circuit's qubits, so a short label need not be meant for the lowest ones. */
function shortLabel(label: string, width: number): ArgumentError {
  const padded =
    width <= MAX_SHOWN_LETTERS
      ? `"${label.padStart(width, 'I')}"`
      : `${plural(width - label.length, 'more I')} on its left`;
  return new ArgumentError(
    `the label ${describeValue(label)} has ${plural(label.length, 'letter')}, and there are ` +
      `${plural(width, 'qubit')}; give a letter for each.\n  For the lowest qubits, write ${padded}. ` +
      "After routing, use Qiskit's apply_layout.",
  );
}
