// Writes classical expressions as statements on slots, each of which holds a double. An integer that
// a double cannot hold becomes NaN, which is a fault and leaves the point to the general method.

import type {
  Application,
  Bits,
  Expression,
  Variable,
} from '../../../circuit/classical/expression.js';
import type { Operator, Scalar } from '../../../circuit/classical/operators.js';
import { isSingle } from '../../../circuit/classical/shot-memory.js';
import type { Parameter } from '../../../circuit/instruction.js';
import { NONE, Statement, Unsupported, ZERO, type Statements } from './statements.js';

/** In the order of `Code` in native/kernels/batch/program.hpp. */
// prettier-ignore
const CODES = [
  'real', '+', '-', '*', '/', '%', '**', 'negate', 'float32', 'withinTurn',
  'sin', 'cos', 'tan', 'arcsin', 'arccos', 'arctan', 'arctan2', 'exp', 'log', 'sqrt', 'floor', 'ceiling',
  'nearest', 'truncate', 'integerPower', '==', '!=', '<', '<=', '>', '>=', '!',
  '&', '|', '^', '~', '<<', '>>', 'popcount', 'rotl', 'unsigned',
  'signed', 'position', 'lowBit', '&&', '||', 'choose', 'gather', 'scatter',
] as const;

type Code = (typeof CODES)[number];

const NUMBER_OF_CODE = new Map<Code, number>(CODES.map((code, at) => [code, at]));
/** These give an integer for integers. Those after them up to `nearest` always give a real. */
const ARITHMETIC: readonly Operator[] = ['+', '-', '*', '/', '%', '**', 'negate'];
// prettier-ignore
const ROUNDED: readonly Code[] = ['**', 'sin', 'cos', 'tan', 'arcsin', 'arccos', 'arctan', 'arctan2', 'exp', 'log'];
const STEPPED: readonly Code[] = ['%', 'floor', 'ceiling', 'nearest'];
/** A register of up to this many bits fits in a slot. */
const MAX_BITS = 53;

interface Value {
  readonly operand: number;
  readonly isReal: boolean;
  /** Whether it depends on a parameter that the gradient is by. */
  readonly varies: boolean;
  /** Whether its last digits depend on the device. Only an angle may, since no result jumps with one. */
  readonly isRounded: boolean;
}

const INTEGER = { isReal: false, varies: false, isRounded: false };

/** `scale` times a slot, if there is one, plus `offset`. */
export interface Affine {
  readonly slot: number;
  readonly scale: number;
  readonly offset: number;
}

/**
 * Gates run some time after their angles are worked out, and a gradient reads all operands again. So
 * an operand's slot has only one statement that writes it: what changes is copied when it is read.
 */
export class ExpressionWriter {
  /** Whether every shot runs what is being written, and runs it once. */
  isCertain = true;
  private readonly inputs = new Map<string, Value>();
  private readonly variables = new Map<number, Value>();

  /** The slots start with the `parameters`, and go on with the circuit's bits. */
  constructor(
    private readonly out: Statements,
    private readonly parameters: readonly Parameter[],
    differentiated: readonly string[],
  ) {
    const varying = new Set(differentiated);
    parameters.forEach(({ name, integer }, operand) => {
      this.inputs.set(name, {
        operand,
        isReal: !integer,
        varies: varying.has(name),
        isRounded: false,
      });
    });
  }

  slotOfParameter(name: string): number {
    return this.inputs.get(name)!.operand;
  }

  slotOfBit(bit: number): number {
    return this.parameters.length + bit;
  }

  /** One that has not been assigned is the integer 0. */
  variable(index: number): Value {
    return this.variables.get(index) ?? this.redefine(index, INTEGER);
  }

  /** The slot for a new value of one bit or variable. */
  destination(place: Bits | Variable, value = INTEGER): number {
    if (place.kind === 'bits') return this.slotOfBit(place.first);
    const old = this.variables.get(place.index);
    if (!old || this.isCertain) return this.redefine(place.index, value).operand;
    if (old.isReal !== value.isReal || (value.isRounded && !old.isRounded)) throw new Unsupported();
    return old.operand;
  }

  assign(target: Bits | Variable, expression: Expression): void {
    const value = this.value(expression);
    if (target.kind === 'bits' && target.size > 1) {
      this.write('scatter', this.slotOfBit(target.first), value.operand, target.size);
      return;
    }
    const slot = this.destination(target, value);
    this.write(target.kind === 'bits' ? 'lowBit' : 'real', slot, value.operand);
    if (!isSingle(expression)) this.out.words.push(Statement.fail, slot);
  }

  /** The kernel itself scales and shifts an angle, which is all that most need. */
  angle(expression: Expression): Affine {
    if (expression.kind === 'constant')
      return { slot: NONE, scale: 0, offset: Number(expression.value) };
    if (expression.kind === 'operation') {
      const { operator, operands } = expression;
      const at = operands.findIndex(
        (each) => each.kind === 'constant' && typeof each.value === 'number',
      );
      const other = operands[at];
      const by = other?.kind === 'constant' ? Number(other.value) : NaN;
      const changed = (factor: number, shift: number): Affine => {
        const { slot, scale, offset } = this.angle(operands[at === 0 ? 1 : 0]);
        return { slot, scale: factor * scale, offset: factor * offset + shift };
      };
      if (operator === 'negate') return changed(-1, 0);
      if (at >= 0 && operator === '+') return changed(1, by);
      if (at >= 0 && operator === '-') return at === 0 ? changed(-1, by) : changed(1, -by);
      if (at >= 0 && operator === '*') return changed(by, 0);
      if (at === 1 && operator === '/') return changed(1 / by, 0);
    }
    return { slot: this.value(expression).operand, scale: 1, offset: 0 };
  }

  /** The operand of a condition. */
  condition(expression: Expression): number {
    const { operand, isRounded } = this.value(expression);
    if (isRounded) throw new Unsupported();
    return operand;
  }

  private value(expression: Expression): Value {
    switch (expression.kind) {
      case 'constant':
        return this.constant(expression.value);
      case 'parameter':
        return this.inputs.get(expression.name)!;
      case 'variable': {
        const own = this.variable(expression.index);
        return this.apply('real', own.isReal, own);
      }
      case 'bits': {
        const { first, size } = expression;
        if (size > MAX_BITS) throw new Unsupported();
        const operand = this.out.newSlot();
        // A plain copy keeps the mark of a measurement that is not finished.
        this.write(
          size === 1 ? 'real' : 'gather',
          operand,
          this.slotOfBit(first),
          size === 1 ? ZERO : size,
        );
        return { ...INTEGER, operand };
      }
      case 'operation':
        return this.compareWideBits(expression) ?? this.operation(expression);
    }
  }

  write(code: Code, slot: number, a: number, b = ZERO, c = ZERO): void {
    this.out.words.push(Statement.compute, NUMBER_OF_CODE.get(code)!, slot, a, b, c);
  }

  private operation({ operator, operands }: Application): Value {
    const values = operands.map((operand) => this.value(operand));
    switch (operator) {
      case '&&':
      case '||':
        return values.reduce(
          (all, next) => this.apply(operator, false, all, next),
          this.constant(operator === '&&' ? 1n : 0n),
        );
      case 'join':
        if (values.length > MAX_BITS) throw new Unsupported();
        return values.reduceRight((high, bit) =>
          this.apply('+', false, this.apply('+', false, high, high), bit),
        );
      case 'select': {
        const [position, ...choices] = values;
        if (choices.some(({ isReal }) => isReal !== choices[0].isReal)) throw new Unsupported();
        return choices.reduce((others, choice, at) => {
          const isChosen = this.apply('==', false, position, this.constant(at));
          return this.apply('choose', choice.isReal, isChosen, choice, others);
        }, this.constant(NaN));
      }
      case 'truncate':
      case 'nearest':
        // The general method says why there is no derivative.
        if (values[0].varies) throw new Unsupported();
        return this.apply(operator, operator === 'nearest', values[0]);
      default:
        return this.calculate(operator, values);
    }
  }

  private calculate(operator: Operator & Code, values: readonly Value[]): Value {
    if (!ARITHMETIC.includes(operator)) {
      const isReal = NUMBER_OF_CODE.get(operator)! <= NUMBER_OF_CODE.get('nearest')!;
      return this.apply(operator, isReal, ...values);
    }
    if (values.some(({ isReal }) => isReal)) return this.apply(operator, true, ...values);
    const result = this.apply(operator === '**' ? 'integerPower' : operator, false, ...values);
    return this.apply('truncate', false, result);
  }

  /** A register that fits in no slot is compared with a number in parts. */
  private compareWideBits({ operator, operands: [bits, wanted] }: Application): Value | undefined {
    if (operator !== '==' && operator !== '!=') return undefined;
    if (bits.kind !== 'bits' || bits.size <= MAX_BITS) return undefined;
    if (wanted.kind !== 'constant' || typeof wanted.value !== 'bigint') return undefined;
    let isEqual = this.constant(wanted.value >> BigInt(bits.size) === 0n ? 1n : 0n);
    for (let low = 0; low < bits.size; low += MAX_BITS) {
      const size = Math.min(MAX_BITS, bits.size - low);
      const own = this.value({ kind: 'bits', first: bits.first + low, size });
      const part = this.constant(BigInt.asUintN(size, wanted.value >> BigInt(low)));
      isEqual = this.apply('&&', false, isEqual, this.apply('==', false, own, part));
    }
    return operator === '==' ? isEqual : this.apply('!', false, isEqual);
  }

  private constant(value: Scalar): Value {
    const isReal = typeof value === 'number';
    if (!isReal && !Number.isSafeInteger(Number(value))) throw new Unsupported();
    return { ...INTEGER, operand: this.out.constant(Number(value)), isReal };
  }

  private apply(code: Code, isReal: boolean, ...operands: Value[]): Value {
    const isRounded = operands.some((each) => each.isRounded);
    if (isRounded && (!isReal || STEPPED.includes(code))) throw new Unsupported();
    const operand = this.out.newSlot();
    this.write(code, operand, operands[0].operand, operands[1]?.operand, operands[2]?.operand);
    return {
      operand,
      isReal,
      varies: isReal && operands.some(({ varies }) => varies),
      isRounded: isRounded || (isReal && ROUNDED.includes(code)),
    };
  }

  private redefine(index: number, kind: Omit<Value, 'operand'>): Value {
    const value = { ...kind, operand: this.out.newSlot() };
    this.variables.set(index, value);
    return value;
  }
}
