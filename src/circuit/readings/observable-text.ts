// Reads observables from text:
//   0.5 Z0 Z1 - 1.2 X3                        ours
//   (0.5+0j) [Z0 Z1] + -1.2 [X3]              as OpenFermion prints it
//   [('IIZZ', (0.5+0j)), ('X', [3], -1.2)]    Qiskit's lists, as Python prints them or as JSON

import { ArgumentError } from '../../errors.js';
import { DECIMAL, TextScanner } from '../text-scanner.js';

/** A term that has not been checked. Without `qubits`, `paulis` is a label with qubit 0 last. */
export interface WrittenTerm {
  readonly re: number;
  readonly im: number;
  readonly paulis: string;
  readonly qubits?: readonly number[];
}

const NUMBER = new RegExp(String.raw`([-+]?)\s*(${DECIMAL})(j?)`, 'y');
const SIGN = /[-+]/y;
const FACTOR = /(?:\*\s*)?(?:([IXYZ])(\d+)|I\b)/y;
const BRACKET = /(?:\*\s*)?\[/y;
const COMMA = /,/y;
const TIMES = /\*/y;
const COEFFICIENT = /[\d.(]/y;
/** A number that ends its line, with no space after any sign. */
const LAST_NUMBER = new RegExp(String.raw`[-+]?${DECIMAL}[ \t]*$`, 'my');

export function readTerms(text: string): WrittenTerm[] {
  const scanner = new TextScanner(text.replace(/#.*/g, ''));
  return scanner.sees(/\[\s*[[(]/y) ? readList(scanner) : readSum(scanner);
}

function readSum(scanner: TextScanner): WrittenTerm[] {
  const terms: WrittenTerm[] = [];
  do {
    // A coefficient at the start of a line can only begin a term.
    const isNewTerm = scanner.sees(SIGN) || (scanner.startsLine && scanner.sees(COEFFICIENT));
    if (terms.length > 0 && !isNewTerm) scanner.expected('a Pauli such as Z0, + or -');
    terms.push(readTerm(scanner));
  } while (!scanner.isAtEnd);
  return terms;
}

function readTerm(scanner: TextScanner): WrittenTerm {
  let sign = 1;
  for (let next; (next = scanner.take(SIGN));) if (next[0] === '-') sign = -sign;
  const coefficient = readCoefficient(scanner);
  const isBracketed = scanner.take(BRACKET);
  if (!coefficient && !isBracketed && !scanner.sees(FACTOR)) {
    scanner.expected('a term such as 0.5 Z0 X1');
  }
  let paulis = '';
  const qubits: number[] = [];
  for (let isBegun = coefficient !== undefined; scanner.sees(FACTOR); isBegun = true) {
    if (isBegun && !isBracketed && scanner.startsLine && !scanner.sees(TIMES)) {
      throw new ArgumentError(
        `the Pauli at ${scanner.place} could begin a term or continue the one above; ` +
          'put + before it for a sum, or * for a product',
      );
    }
    const [, letter, qubit] = scanner.take(FACTOR)!;
    if (!letter) continue;
    paulis += letter;
    qubits.push(Number(qubit));
  }
  if (isBracketed) scanner.require(/]/y, 'a Pauli such as Z0, or ]');
  const isApart = scanner.space !== '' && !scanner.startsLine;
  if (!coefficient && isApart && scanner.sees(LAST_NUMBER)) {
    throw new ArgumentError(
      `the number at ${scanner.place} comes after its Paulis; write a coefficient first, ` +
        'as in -0.5 Z0, or set a constant off by spaces, as in Z0 - 0.5',
    );
  }
  const { re, im } = coefficient ?? { re: 1, im: 0 };
  return { re: sign * re, im: sign * im, paulis, qubits };
}

function readList(scanner: TextScanner): WrittenTerm[] {
  const terms: WrittenTerm[] = [];
  scanner.take(/\[/y);
  do {
    scanner.require(/[[(]/y, `a term such as ["IZZ", 0.5]`);
    const paulis = scanner.require(/(["'])(\w*)\1\s*,/y, 'a label in quotes and a comma')[2];
    const qubits = scanner
      .take(/\[([\d\s,]*)]\s*,/y)?.[1]
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(Number);
    scanner.take(/np\.\w+/y);
    const coefficient = readCoefficient(scanner) ?? scanner.expected('a coefficient');
    scanner.require(/[\])]/y, 'the end of the term');
    terms.push({ ...coefficient, paulis, qubits });
  } while (scanner.take(COMMA) && !scanner.sees(/]/y));
  scanner.require(/]/y, 'a comma or ]');
  if (!scanner.isAtEnd) scanner.expected('the end');
  return terms;
}

/** A number as Python prints it: 0.5, 2j or (0.5-2j). */
function readCoefficient(scanner: TextScanner): { re: number; im: number } | undefined {
  const isParenthesised = scanner.take(/\(/y);
  if (!isParenthesised && !scanner.sees(NUMBER)) return undefined;
  const value = { re: 0, im: 0 };
  do {
    const [, sign, digits, imaginary] = scanner.require(NUMBER, 'a number');
    value[imaginary ? 'im' : 're'] += Number(sign + digits);
  } while (isParenthesised && scanner.sees(SIGN));
  if (isParenthesised) scanner.require(/\)/y, ')');
  return value;
}
