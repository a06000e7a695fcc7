// Angles that callers give to `Circuit`: numbers, or text with parameters such as '2 * gamma'.

import { ArgumentError } from '../errors.js';
import { describeValue } from '../wording.js';
import { constant, leavesOf, operation, type Expression } from './classical/expression.js';
import { NAMED_REALS, type Operator } from './classical/operators.js';
import { DECIMAL, TextScanner } from './text-scanner.js';

/** Radians, or an expression of named parameters: `'theta'`, `'2 * gamma + pi / 4'`. */
export type Angle = number | string;

/** This bounds the depth of an expression too. */
const MAX_LENGTH = 1000;

const NUMBER = new RegExp(DECIMAL, 'y');
const NAME = /[\p{L}_][\p{L}\d_]*/uy;
const FUNCTIONS = 'sin cos tan arcsin arccos arctan exp log sqrt'.split(' ') as Operator[];

/** Checks an angle. The result is a finite constant unless it has parameters. */
export function readAngle(method: string, angle: Angle): Expression {
  const expression = typeof angle === 'string' ? parse(method, angle) : constant(angle);
  if (expression.kind === 'constant' && !Number.isFinite(expression.value)) {
    throw new ArgumentError(
      `${method}: an angle must be a finite number of radians, not ${describeValue(angle)}`,
    );
  }
  return expression;
}

/** The parameters of an expression, from left to right and with repeats. */
export function parametersOf(expression: Expression): string[] {
  return leavesOf(expression).flatMap((leaf) => (leaf.kind === 'parameter' ? leaf.name : []));
}

function parse(method: string, text: string): Expression {
  try {
    if (text.length > MAX_LENGTH) {
      throw new ArgumentError(`it has more than ${MAX_LENGTH} characters`);
    }
    const scanner = new TextScanner(text);
    const expression = readSum(scanner);
    return scanner.isAtEnd ? expression : scanner.expected('+, -, *, / or **');
  } catch (error) {
    if (!(error instanceof ArgumentError)) throw error;
    throw new ArgumentError(`${method}: in the angle ${describeValue(text)}, ${error.message}`);
  }
}

function leftToRight(operators: RegExp, readOperand: (scanner: TextScanner) => Expression) {
  return (scanner: TextScanner): Expression => {
    let left = readOperand(scanner);
    for (let next; (next = scanner.take(operators));) {
      left = operation(next[0] as Operator, [left, readOperand(scanner)]);
    }
    return left;
  };
}

const readSum = leftToRight(/[-+]/y, leftToRight(/[*/]/y, readPower));

function readPower(scanner: TextScanner): Expression {
  if (scanner.take(/-/y)) return operation('negate', [readPower(scanner)]);
  const base = readAtom(scanner);
  return scanner.take(/\*\*/y) ? operation('**', [base, readPower(scanner)]) : base;
}

function readAtom(scanner: TextScanner): Expression {
  const number = scanner.take(NUMBER);
  if (number) return constant(Number(number[0]));
  const name = scanner.take(NAME)?.[0];
  if (name !== undefined && !scanner.sees(/\(/y)) {
    const value = NAMED_REALS.get(name);
    return value === undefined ? { kind: 'parameter', name } : constant(value);
  }
  const operator = FUNCTIONS.find((known) => known === name);
  if (name !== undefined && !operator) {
    throw new ArgumentError(`${name} is not a function; the functions are ${FUNCTIONS.join(', ')}`);
  }
  scanner.require(/\(/y, 'a number, a name or (');
  const inner = readSum(scanner);
  scanner.require(/\)/y, ')');
  return operator ? operation(operator, [inner]) : inner;
}
