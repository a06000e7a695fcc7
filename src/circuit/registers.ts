import { ArgumentError, LimitError } from '../errors.js';
import { describeValue, plural } from '../wording.js';
import { checkWholeNumber } from './arguments.js';
import type { Bits } from './classical/expression.js';
import { MAX_CIRCUIT_BITS, type Register } from './instruction.js';

/**
 * The classical registers of a circuit. Until one is declared, measurements write to an implicit
 * register `c`, which grows to hold the highest bit written.
 */
export class Registers {
  private readonly declared: Register[] = [];
  /** The bits of each register, by its name. */
  private readonly bits = new Map<string, Bits>();
  private bitCount = 0;
  private isDeclared: boolean;

  constructor(declared: readonly Register[] = []) {
    for (const register of declared) this.add(register);
    this.isDeclared = declared.length > 0;
  }

  get list(): readonly Register[] {
    return this.declared;
  }

  /** Gives a function that takes back all that is added from now on. */
  undoFromHere(): () => void {
    const [count, last, isDeclared] = [this.declared.length, this.declared.at(-1), this.isDeclared];
    return () => {
      // The last register may have grown.
      while (this.declared.length >= Math.max(count, 1)) this.removeLast();
      if (last) this.add(last);
      this.isDeclared = isDeclared;
    };
  }

  /** The bits of the register with a name, or the one bit with a number. */
  find(method: string, registerOrBit: string | number): Bits {
    if (typeof registerOrBit !== 'string') {
      this.require(method, registerOrBit);
      return { kind: 'bits', first: registerOrBit, size: 1 };
    }
    const bits = this.bits.get(registerOrBit);
    if (bits) return bits;
    const names = [...this.bits.keys()].join(', ');
    throw new ArgumentError(
      `${method}: there is no register ${describeValue(registerOrBit)}; ` +
        (names ? `the circuit has ${names}` : 'declare it with addRegister'),
    );
  }

  /** Adds a register after the others, and returns the number of its first bit. */
  declare(method: string, name: string, size: number): number {
    if (typeof name !== 'string' || name === '') {
      throw new ArgumentError(
        `${method}: a register's name must be a non-empty string, not ${describeValue(name)}`,
      );
    }
    if (this.bits.has(name)) {
      throw new ArgumentError(`${method}: there is already a register ${name}; use another name`);
    }
    checkWholeNumber(method, "a register's size", size, 1);
    const firstBit = this.bitCount;
    checkLimit(method, firstBit + size);
    this.add({ name, size });
    this.isDeclared = true;
    return firstBit;
  }

  /** `stem`, followed by a number if a register already has that name. */
  unusedName(stem: string): string {
    let name = stem;
    for (let suffix = 1; this.bits.has(name); suffix++) name = `${stem}${suffix}`;
    return name;
  }

  /** Checks that `bit` exists, or grows the implicit register until it does. */
  require(method: string, bit: number): void {
    checkWholeNumber(method, 'a bit', bit, 0);
    if (bit < this.bitCount) return;
    if (this.isDeclared) {
      throw new ArgumentError(
        `${method}: bit ${bit} is out of range; the circuit has ${plural(this.bitCount, 'bit')}, ` +
          'numbered from 0, and addRegister adds more',
      );
    }
    checkLimit(method, bit + 1);
    if (this.declared.length > 0) this.removeLast();
    this.add({ name: 'c', size: bit + 1 });
  }

  /** Makes sure of every bit that `other` has. Where there are no registers yet, takes its. */
  accommodate(method: string, other: Registers): void {
    if (this.declared.length === 0) {
      for (const register of other.list) this.add(register);
      this.isDeclared = other.isDeclared;
    } else if (other.bitCount > 0) {
      this.require(method, other.bitCount - 1);
    }
  }

  private add(register: Register): void {
    this.declared.push(register);
    this.bits.set(register.name, { kind: 'bits', first: this.bitCount, size: register.size });
    this.bitCount += register.size;
  }

  private removeLast(): void {
    const { name, size } = this.declared.pop()!;
    this.bits.delete(name);
    this.bitCount -= size;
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
