import { ArgumentError, LimitError } from '../errors.js';
import { describeValue, plural } from '../wording.js';
import { checkWholeNumber } from './arguments.js';
import type { Bits } from './expression.js';
import { countBits, MAX_CIRCUIT_BITS, type Register } from './instruction.js';

/**
 * The classical registers of a circuit. Until one is declared, measurements write to an implicit
 * register `c`, which grows to hold the highest bit written.
 */
export class Registers {
  #list: readonly Register[];
  #declared: boolean;

  constructor(declared: readonly Register[] = []) {
    this.#list = declared;
    this.#declared = declared.length > 0;
  }

  get list(): readonly Register[] {
    return this.#list;
  }

  copy(): Registers {
    const copy = new Registers(this.#list);
    copy.#declared = this.#declared;
    return copy;
  }

  /** The bits of the register with a name, or the one bit with a number. */
  find(method: string, registerOrBit: string | number): Bits {
    if (typeof registerOrBit !== 'string') {
      this.require(method, registerOrBit);
      return { kind: 'bits', first: registerOrBit, size: 1 };
    }
    const position = this.#list.findIndex(({ name }) => name === registerOrBit);
    if (position < 0) {
      const names = this.#list.map(({ name }) => name).join(', ');
      throw new ArgumentError(
        `${method}: there is no register ${describeValue(registerOrBit)}; ` +
          (names ? `the circuit has ${names}` : 'declare it with addRegister'),
      );
    }
    const first = countBits(this.#list.slice(0, position));
    return { kind: 'bits', first, size: this.#list[position].size };
  }

  /** Adds a register after the others, and returns the number of its first bit. */
  declare(method: string, name: string, size: number): number {
    if (typeof name !== 'string' || name === '') {
      throw new ArgumentError(
        `${method}: a register's name must be a non-empty string, not ${describeValue(name)}`,
      );
    }
    if (this.#has(name)) {
      throw new ArgumentError(`${method}: there is already a register ${name}; use another name`);
    }
    checkWholeNumber(method, "a register's size", size, 1);
    const firstBit = countBits(this.#list);
    checkLimit(method, firstBit + size);
    this.#list = [...this.#list, { name, size }];
    this.#declared = true;
    return firstBit;
  }

  /** `stem`, followed by a number if a register already has that name. */
  unusedName(stem: string): string {
    let name = stem;
    for (let suffix = 1; this.#has(name); suffix++) name = `${stem}${suffix}`;
    return name;
  }

  /** Checks that `bit` exists, or grows the implicit register until it does. */
  require(method: string, bit: number): void {
    checkWholeNumber(method, 'a bit', bit, 0);
    const bits = countBits(this.#list);
    if (bit < bits) return;
    if (this.#declared) {
      throw new ArgumentError(
        `${method}: bit ${bit} is out of range; the circuit has ${plural(bits, 'bit')}, ` +
          'numbered from 0, and addRegister adds more',
      );
    }
    checkLimit(method, bit + 1);
    this.#list = [{ name: 'c', size: bit + 1 }];
  }

  /** Makes sure of every bit that `other` has. Where there are no registers yet, takes its. */
  accommodate(method: string, other: Registers): void {
    if (this.#list.length === 0) {
      this.#list = other.#list;
      this.#declared = other.#declared;
    } else if (other.#list.length > 0) {
      this.require(method, countBits(other.#list) - 1);
    }
  }

  #has(name: string): boolean {
    return this.#list.some((register) => register.name === name);
  }
}

function checkLimit(method: string, bits: number): void {
  if (bits > MAX_CIRCUIT_BITS) {
    throw new LimitError(
      `${method}: the circuit would have ${plural(bits, 'bit')}; ` +
        `the limit is ${plural(MAX_CIRCUIT_BITS, 'bit')}`,
    );
  }
}
