// Reads observables from text:
//   0.5 Z0 Z1 - 1.2 X3                        ours
//   (0.5+0j) [Z0 Z1] + -1.2 [X3]              as OpenFermion prints it
//   [('IIZZ', (0.5+0j)), ('X', [3], -1.2)]    Qiskit's lists, as Python prints them or as JSON

import { DECIMAL, TextScanner } from './text-scanner.js';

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

export function readTerms(text: string): WrittenTerm[] {
  const scanner = new TextScanner(text.replace(/#.*/g, ''));
  return scanner.sees(/\[\s*[[(]/y) ? readList(scanner) : readSum(scanner);
}

function readSum(scanner: TextScanner): WrittenTerm[] {
  const terms: WrittenTerm[] = [];
  do {
    if (terms.length > 0 && !scanner.sees(SIGN)) scanner.expected('a Pauli such as Z0, + or -');
    let sign = 1;
    for (let next; (next = scanner.take(SIGN));) if (next[0] === '-') sign = -sign;
    const coefficient = readCoefficient(scanner);
    const isBracketed = scanner.take(BRACKET);
    if (!coefficient && !isBracketed && !scanner.sees(FACTOR)) {
      scanner.expected('a term such as 0.5 Z0 X1');
    }
    let paulis = '';
    const qubits: number[] = [];
    for (let factor; (factor = scanner.take(FACTOR));) {
      if (!factor[1]) continue;
      paulis += factor[1];
      qubits.push(Number(factor[2]));
    }
    if (isBracketed) scanner.require(/]/y, 'a Pauli such as Z0, or ]');
    const { re, im } = coefficient ?? { re: 1, im: 0 };
    terms.push({ re: sign * re, im: sign * im, paulis, qubits });
  } while (!scanner.isAtEnd);
  return terms;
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
