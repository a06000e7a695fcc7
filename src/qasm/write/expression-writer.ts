// Writes classical expressions. A circuit's integers have no width, so every integer is written as
// an unsized `int`, and a width appears only where the expression itself cuts to one.

import type { Application, Bits, Expression } from '../../circuit/classical/expression.js';
import type { Operator } from '../../circuit/classical/operators.js';
import { MAX_CIRCUIT_BITS, type Parameter, type Register } from '../../circuit/instruction.js';
import { realLiteral } from './gate-writer.js';

/** Text that can stand as an operand as it is. */
interface WrittenOperand {
  readonly text: string;
  readonly type: 'bool' | 'int' | 'real';
}

/** A run of bits within one register, `offset` bits into the run that it is part of. */
interface Piece {
  readonly text: string;
  readonly size: number;
  readonly offset: number;
}

const bool = (text: string): WrittenOperand => ({ text, type: 'bool' });
const int = (text: string): WrittenOperand => ({ text, type: 'int' });
const real = (text: string): WrittenOperand => ({ text, type: 'real' });

const asNumber = ({ text, type }: WrittenOperand) => (type === 'bool' ? `int(${text})` : text);
const asBool = ({ text, type }: WrittenOperand) => (type === 'bool' ? text : `(${text} != 0)`);
const asReal = (term: WrittenOperand) =>
  term.type === 'real' ? term.text : `float[64](${asNumber(term)})`;
const shifted = (text: string, places: number) => (places === 0 ? text : `(${text} << ${places})`);

/** Halves, so that many operands do not nest deeply. */
function combine(operator: string, operands: readonly string[]): string {
  if (operands.length === 1) return operands[0];
  const half = Math.ceil(operands.length / 2);
  const [left, right] = [operands.slice(0, half), operands.slice(half)];
  return `(${combine(operator, left)} ${operator} ${combine(operator, right)})`;
}

export class ExpressionWriter {
  /** The variables that hold reals. The others hold integers. */
  readonly realVariables = new Set<number>();

  /** `registers` have the names that the program gives them. */
  constructor(
    private readonly registers: readonly Register[],
    private readonly parameters: readonly Parameter[],
    private readonly inputNames: ReadonlyMap<string, string>,
    private readonly variableName: (index: number) => string,
  ) {}

  isReal(expression: Expression): boolean {
    return this.term(expression).type === 'real';
  }

  number(expression: Expression): string {
    return asNumber(this.term(expression));
  }

  /** With the brackets that `if` and `while` need. */
  condition(expression: Expression): string {
    const text = asBool(this.term(expression));
    return text.startsWith('(') ? text : `(${text})`;
  }

  /** A circuit that was appended to another may name bits of several of its registers at once. */
  pieces({ first, size }: Bits): Piece[] {
    const pieces: Piece[] = [];
    let start = 0;
    for (const register of this.registers) {
      const [from, to] = [
        Math.max(first - start, 0),
        Math.min(first + size - start, register.size),
      ];
      if (from < to) {
        const slice = to - from === register.size ? '' : `[${from}:${to - 1}]`;
        const text = register.name + (to - from === 1 ? `[${from}]` : slice);
        pieces.push({ text, size: to - from, offset: start + from - first });
      }
      start += register.size;
    }
    return pieces;
  }

  private term(expression: Expression): WrittenOperand {
    switch (expression.kind) {
      case 'constant': {
        const { value } = expression;
        const { text, type } =
          typeof value === 'bigint' ? int(`${value}`) : real(realLiteral(value));
        return { text: text.startsWith('-') ? `(${text})` : text, type };
      }
      case 'parameter': {
        const { name } = expression;
        const isInteger = this.parameters.some((each) => each.name === name && each.integer);
        const input = this.inputNames.get(name)!;
        return isInteger ? int(`int(${input})`) : real(input);
      }
      case 'variable':
        return (this.realVariables.has(expression.index) ? real : int)(
          this.variableName(expression.index),
        );
      case 'bits': {
        const parts = this.pieces(expression).map(({ text, size, offset }) =>
          shifted(size === 1 ? `int(${text})` : `int(uint[${size}](${text}))`, offset),
        );
        return int(combine('|', parts));
      }
      case 'operation':
        return (
          this.plainTest(expression) ??
          operationTerm(
            expression.operator,
            expression.operands.map((each) => this.term(each)),
          )
        );
    }
  }

  /** `c == 5`, `c[0]` or `!c[0]`: the conditions that every reader takes. */
  private plainTest({
    operator,
    operands: [bits, wanted],
  }: Application): WrittenOperand | undefined {
    if (operator !== '==' || bits.kind !== 'bits' || wanted.kind !== 'constant') return undefined;
    const [{ text, size }] = this.pieces(bits);
    const { value } = wanted;
    const fits = typeof value === 'bigint' && BigInt.asUintN(size, value) === value;
    if (size !== bits.size || !fits) return undefined;
    return bool(size > 1 ? `(${text} == ${value})` : `(${value === 1n ? '' : '!'}${text})`);
  }
}

function operationTerm(operator: Operator, operands: readonly WrittenOperand[]): WrittenOperand {
  const numbers = operands.map(asNumber);
  const [first, second, third] = numbers;
  const promoted = operands.some(({ type }) => type === 'real') ? real : int;
  switch (operator) {
    case '+':
    case '-':
    case '*':
    case '/':
    case '%':
    case '**':
    case '&':
    case '|':
    case '^':
    case '<<':
    case '>>':
      return promoted(`(${first} ${operator} ${second})`);
    case 'negate':
      return promoted(`(-${first})`);
    case '==':
    case '!=':
    case '<':
    case '<=':
    case '>':
    case '>=':
      return bool(`(${first} ${operator} ${second})`);
    case '!':
      return bool(`(!${asBool(operands[0])})`);
    case '&&':
    case '||':
      return bool(combine(operator, operands.map(asBool)));
    case '~':
      return int(`(-1 - ${first})`);
    case 'popcount':
      return int(`int(popcount(uint[${MAX_CIRCUIT_BITS}](${first})))`);
    case 'rotl':
      return int(`int(rotl(uint[${third}](${first}), ${second}))`);
    case 'unsigned':
      return int(`int(uint[${second}](${first}))`);
    case 'signed':
      return int(`int(int[${second}](${first}))`);
    case 'join':
      return int(combine('|', numbers.map(shifted)));
    case 'position': {
      // An index out of range stays an error: it divides by zero.
      const isInRange = `int(${first} >= -${second} && ${first} < ${second})`;
      return int(`((${first} + ${second}) % ${second} / ${isInRange})`);
    }
    case 'select': {
      const choices = numbers.slice(1).map((choice, at) => `(int(${first} == ${at}) * ${choice})`);
      return promoted(combine('+', choices));
    }
    case 'arctan2': {
      // A square root has half the argument, which is within the range of arctan.
      const root = `sqrt(${asReal(operands[1])} + ${asReal(operands[0])} * 1.0im)`;
      return real(`(2.0 * arctan(imag(${root}) / real(${root})))`);
    }
    case 'nearest':
      return real(`(floor((${first} + 0.5) / 2.0) + ceiling((${first} - 0.5) / 2.0))`);
    case 'truncate':
      return int(`int(${first})`);
    case 'real':
      return real(asReal(operands[0]));
    case 'float32':
      return real(`float[64](float[32](${first}))`);
    case 'withinTurn':
      return real(`float[64](angle(${asReal(operands[0])}))`);
    case 'sin':
    case 'cos':
    case 'tan':
    case 'arcsin':
    case 'arccos':
    case 'arctan':
    case 'exp':
    case 'log':
    case 'sqrt':
    case 'floor':
    case 'ceiling':
      return real(`${operator}(${asReal(operands[0])})`);
  }
}
