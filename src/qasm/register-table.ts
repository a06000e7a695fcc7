import { MAX_CIRCUIT_BITS, MAX_CIRCUIT_QUBITS, type Register } from '../circuit/instruction.js';
import { plural } from '../circuit/wording.js';
import type { Source } from './source.js';
import type { Operand, RegisterDeclaration } from './syntax.js';

type Element = RegisterDeclaration['element'];

/** A run of consecutive qubits or bits. */
export interface Span {
  readonly first: number;
  readonly size: number;
}

interface Entry extends Register, Span {
  readonly element: Element;
  readonly offset: number;
}

const LIMITS = { qubit: MAX_CIRCUIT_QUBITS, bit: MAX_CIRCUIT_BITS };
const KEYWORDS = { qubit: 'qreg', bit: 'creg' };

/** A program's registers. Qubits and bits are each numbered in the order declared. */
export class RegisterTable {
  readonly #source: Source;
  readonly #entries = new Map<string, Entry>();
  readonly #totals = { qubit: 0, bit: 0 };

  constructor(source: Source) {
    this.#source = source;
  }

  /** The number of qubits declared so far. */
  get qubits(): number {
    return this.#totals.qubit;
  }

  classicalRegisters(): Register[] {
    return [...this.#entries.values()]
      .filter(({ element }) => element === 'bit')
      .map(({ name, size }) => ({ name, size }));
  }

  declare({ element, name: { text: name, offset }, size }: RegisterDeclaration): void {
    const earlier = this.#entries.get(name);
    if (earlier !== undefined) {
      const { line } = this.#source.locate(earlier.offset);
      throw this.#source.error(
        offset,
        `register ${name} is already declared on line ${line}; use another name`,
      );
    }
    if (size.value === 0) {
      throw this.#source.error(size.offset, `${name} is empty; give it at least 1 ${element}`);
    }
    const first = this.#totals[element];
    if (first + size.value > LIMITS[element]) {
      throw this.#source.limitError(
        size.offset,
        `${name} is too large; the limit is ${plural(LIMITS[element], element)} in all`,
      );
    }
    this.#entries.set(name, { element, name, first, size: size.value, offset });
    this.#totals[element] += size.value;
  }

  /** The qubits or bits that an operand names. */
  resolve({ name, index }: Operand, element: Element): Span {
    const entry = this.#entries.get(name.text);
    if (entry === undefined) {
      throw this.#source.error(
        name.offset,
        `register ${name.text} is not declared; declare it with ${KEYWORDS[element]} before it is used`,
      );
    }
    if (entry.element !== element) {
      throw this.#source.error(
        name.offset,
        `${name.text} holds ${entry.element}s, and ${element}s are needed here; ` +
          `name a ${KEYWORDS[element]}`,
      );
    }
    if (index === undefined) return entry;
    if (index.value >= entry.size) {
      throw this.#source.error(
        index.offset,
        `${name.text}[${index.value}] is out of range; ${name.text} has ${plural(entry.size, element)}`,
      );
    }
    return { first: entry.first + index.value, size: 1 };
  }

  /** A declared qubit as the program would write it, such as `q[2]`. For error messages. */
  describeQubit(qubit: number): string {
    for (const { element, name, first, size } of this.#entries.values()) {
      if (element === 'qubit' && qubit < first + size) return `${name}[${qubit - first}]`;
    }
    throw new Error(`qubit ${qubit} is not declared`);
  }
}
