// Checks the protocol's classical expressions, and their types.

import {
  constant,
  operation,
  type Bits,
  type Expression,
  type Variable,
} from '../circuit/classical/expression.js';
import type { Operator } from '../circuit/classical/operators.js';
import { MAX_CIRCUIT_BITS } from '../circuit/instruction.js';
import type { Site } from '../circuit/site.js';
import { ArgumentError, LimitError } from '../errors.js';
import { describeList } from '../wording.js';
import { isIndex } from './messages.js';

/** Of expressions and of blocks. */
export const MAX_DEPTH = 1000;
/** A request has no text for an error to point into. */
export const NO_SITE: Site = { source: { file: 'request', text: '' }, offset: 0 };

export type Type = 'int' | 'real';
export type Typed = readonly [Expression, Type];

/** How many operands, whether they must be integers, and the result's type unless it follows from theirs. */
type Signature = readonly [operands: number, areIntegers: boolean, result?: Type];

const SIGNATURES = new Map(
  (
    [
      ['+ - * / % **', [2, false]],
      ['negate', [1, false]],
      ['== != < <= > >= && ||', [2, false, 'int']],
      ['! truncate', [1, false, 'int']],
      ['& | ^ << >>', [2, true]],
      ['~', [1, true]],
      ['real sin cos tan arcsin arccos arctan exp log sqrt floor', [1, false, 'real']],
    ] as [string, Signature][]
  ).flatMap(([names, signature]) => names.split(' ').map((name) => [name, signature] as const)),
);

/** What the expressions of a circuit may name. */
export class Scope {
  constructor(
    private readonly parameters: ReadonlySet<string>,
    private readonly bits: number,
    private readonly variables: readonly Type[],
  ) {}

  read(given: unknown, depth = 0): Typed {
    if (typeof given === 'number') return [constant(given), 'real'];
    if (typeof given === 'string' && this.parameters.has(given))
      return [{ kind: 'parameter', name: given }, 'real'];
    if (!Array.isArray(given)) throw mistake(given, 'a number, one of the parameters, or an array');
    if (depth > MAX_DEPTH) throw new LimitError(`an expression has more than ${MAX_DEPTH} levels.`);
    const [name, ...rest] = given as unknown[];
    if (name === 'bits' || name === 'var') return this.place(given);
    if (name === 'int') {
      if (
        rest.length === 1 &&
        typeof rest[0] !== 'object' &&
        /^-?\d{1,30000}$/.test(rest[0] as string)
      )
        return [constant(BigInt(rest[0] as string)), 'int'];
      throw mistake(given, 'like ["int", 5] or ["int", "5"]');
    }
    if (name === 'join') {
      if (rest.length > 0 && rest.every((bit) => isIndex(bit) && bit < this.bits))
        return [
          operation(
            'join',
            rest.map((bit) => this.place(['bits', bit, 1])[0]),
            NO_SITE,
          ),
          'int',
        ];
      throw mistake(given, `"join" and some of the ${this.bits} bits`);
    }
    if (name === 'unsigned') {
      const [[value, type], width] = [this.read(rest[0], depth + 1), rest[1]];
      if (
        type === 'int' &&
        isIndex(width) &&
        width > 0 &&
        width <= MAX_CIRCUIT_BITS &&
        rest.length === 2
      )
        return [operation('unsigned', [value, constant(BigInt(width))], NO_SITE), 'int'];
      throw mistake(given, '"unsigned", an integer and a width');
    }
    return this.application(
      given,
      rest.map((operand) => this.read(operand, depth + 1)),
    );
  }

  /** Somewhere that a value can be stored. */
  place(given: unknown): readonly [Bits | Variable, Type] {
    const [name, first, size] = Array.isArray(given) ? (given as unknown[]) : [];
    if (name === 'var' && isIndex(first) && first < this.variables.length)
      return [{ kind: 'variable', index: first }, this.variables[first]];
    if (name === 'bits' && isIndex(first) && isIndex(size) && size > 0 && first + size <= this.bits)
      return [{ kind: 'bits', first, size }, 'int'];
    throw mistake(
      given,
      `["bits", first, size] within ${this.bits}, or ["var", index] below ${this.variables.length}`,
    );
  }

  private application(given: readonly unknown[], operands: readonly Typed[]): Typed {
    const typeOf = (parts: readonly Typed[]) =>
      parts.every(([, type]) => type === 'int') ? 'int' : 'real';
    if (given[0] === '?' && operands.length === 3) {
      const [[condition], ...choices] = operands;
      const type = typeOf(choices);
      return [
        operation('select', [
          operation('!', [condition], NO_SITE),
          ...choices.map((choice) => asType(choice, type)),
        ]),
        type,
      ];
    }
    const [count, areIntegers, result] = SIGNATURES.get(given[0] as string) ?? [];
    if (count === undefined) throw mistake(given, 'an operator of the protocol, with its operands');
    if (operands.length !== count || (areIntegers && typeOf(operands) !== 'int'))
      throw mistake(given, `an operator and ${count} ${areIntegers ? 'integers' : 'operands'}`);
    return [
      operation(
        given[0] as Operator,
        operands.map(([operand]) => operand),
        NO_SITE,
      ),
      result ?? typeOf(operands),
    ];
  }
}

export function asType([value, own]: Typed, wanted: Type): Expression {
  return own === wanted
    ? value
    : operation(wanted === 'real' ? 'real' : 'truncate', [value], NO_SITE);
}

function mistake(given: unknown, wanted: string): ArgumentError {
  return new ArgumentError(`the expression ${describeList(given)} must be ${wanted}.`);
}
