// What a picture calls qubits, bits, gates, angles and classical expressions.

import type { CircuitData } from '../circuit/circuit-data.js';
import type { Application, Expression } from '../circuit/classical/expression.js';
import type { Operator } from '../circuit/classical/operators.js';
import { factsOf, type Gate } from '../circuit/gates.js';
import type { ComputedGate, Register } from '../circuit/instruction.js';
import { clipped } from './lettering.js';

const MAX_NAME_CHARACTERS = 20;
/** An expression with more terms is longer than any label. */
const MAX_TERMS = 100;

/** Infix operators, from the loosest to the tightest. */
const LEVELS = ['||', '&&', '|', '^', '&', '== !=', '< <= > >=', '<< >>', '+ -', '* / %'].map(
  (level) => level.split(' '),
);
const [PRODUCT, PREFIX, POWER, ATOM] = [-1, 0, 1, 2].map((step) => LEVELS.length + step);
const PREFIXES: Partial<Record<Operator, string>> = { negate: '-', '!': '!', '~': '~' };
const CASTS: Partial<Record<Operator, string>> = {
  unsigned: 'uint',
  signed: 'int',
  truncate: 'int',
  real: 'float',
  float32: 'float[32]',
  withinTurn: 'angle',
};

/** Text, and how tightly it holds together as an operand. */
interface Term {
  readonly text: string;
  readonly level: number;
}

export class Labels {
  readonly qubits: Elements;
  readonly bits: Elements;

  constructor(circuit: CircuitData) {
    this.qubits = new Elements(
      circuit.declarations?.qubitRegisters ?? [{ name: 'q', size: circuit.qubits }],
    );
    this.bits = new Elements(circuit.registers);
  }

  /** Its name and angles, such as `Rx(π/2)`. `place` tells one target from the others. */
  gate({ name, params }: Gate | ComputedGate, place = ''): string {
    const title =
      factsOf(name).symbol ?? (name[0] === 'r' ? `R${name.slice(1)}` : name.toUpperCase());
    const angles = params.map((angle) =>
      typeof angle === 'number' ? formatAngle(angle) : this.expression(angle, formatAngle),
    );
    return title + place + (angles.length > 0 ? `(${angles.join(', ')})` : '');
  }

  /** As OpenQASM would write it. Variables have no names in a circuit, and are `v0`, `v1`, ... */
  expression(whole: Expression, formatReal: (value: number) => string = String): string {
    let terms = 0;
    const termOf = (expression: Expression): Term => {
      if (++terms > MAX_TERMS) return { text: '…', level: ATOM };
      switch (expression.kind) {
        case 'constant': {
          const { value } = expression;
          const text = typeof value === 'bigint' ? String(value) : formatReal(value);
          return { text, level: /\/|\dπ/.test(text) ? PRODUCT : text[0] === '-' ? PREFIX : ATOM };
        }
        case 'parameter':
          return { text: clipped(expression.name, MAX_NAME_CHARACTERS), level: ATOM };
        case 'variable':
          return { text: `v${expression.index}`, level: ATOM };
        case 'bits':
          return { text: this.bits.name(expression.first, expression.size), level: ATOM };
        case 'operation':
          return combine(expression, expression.operands.slice(0, MAX_TERMS).map(termOf));
      }
    };
    return termOf(whole).text;
  }
}

function combine({ operator }: Application, operands: readonly Term[]): Term {
  const within = ({ text, level }: Term, least: number) => (level < least ? `(${text})` : text);
  const [first, second] = operands;
  if (operator in PREFIXES)
    return { text: PREFIXES[operator] + within(first, POWER), level: PREFIX };
  if (operator === '**') {
    return { text: `${within(first, ATOM)}**${within(second, ATOM)}`, level: POWER };
  }
  const level = LEVELS.findIndex((operators) => operators.includes(operator));
  if (level >= 0) {
    const texts = operands.map((operand, at) => within(operand, at === 0 ? level : level + 1));
    return { text: texts.join(level === PRODUCT ? operator : ` ${operator} `), level };
  }
  const text =
    operator in CASTS
      ? `${CASTS[operator]}${second ? `[${second.text}]` : ''}(${first.text})`
      : `${operator}(${operands.map((operand) => operand.text).join(', ')})`;
  return { text, level: ATOM };
}

/** A simple fraction of π where it is one, and else four significant digits. */
export function formatAngle(radians: number): string {
  const halfTurns = Math.abs(radians) / Math.PI;
  for (let below = 1; below <= 2 ** 20; below += below < 16 ? 1 : below) {
    const above = Math.round(halfTurns * below);
    if (above === 0 || above > 64 || !(Math.abs(halfTurns * below - above) < 1e-12)) continue;
    return `${radians < 0 ? '-' : ''}${above === 1 ? '' : above}π${below === 1 ? '' : `/${below}`}`;
  }
  const rounded = Number(radians.toPrecision(4));
  const isPlain = rounded === 0 || (Math.abs(rounded) >= 1e-4 && Math.abs(rounded) < 1e4);
  return isPlain ? String(rounded) : radians.toExponential(3).replace(/\.?0+e/, 'e');
}

/** Qubits or bits, which are numbered across their registers. */
class Elements {
  private readonly owners: { register: Register; first: number }[] = [];

  constructor(registers: readonly Register[]) {
    for (const register of registers) {
      const owner = { register, first: this.owners.length };
      for (let index = 0; index < register.size; index++) this.owners.push(owner);
    }
  }

  /** `c` for a whole register, and `c[2]` or `c[2:4]` for part of one. */
  name(start: number, count = 1): string {
    const last = start + count - 1;
    const { register, first } = this.owners[start];
    if (last >= first + register.size) return `{${this.name(start)} to ${this.name(last)}}`;
    const name = clipped(register.name, MAX_NAME_CHARACTERS);
    if (count === register.size) return name;
    return `${name}[${start - first}${count > 1 ? `:${last - first}` : ''}]`;
  }
}
