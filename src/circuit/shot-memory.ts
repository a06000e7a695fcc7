import type { Bits, Expression, Variable } from './expression.js';
import type { Register } from './instruction.js';
import type { Scalar } from './operators.js';

const ZERO = '0'.charCodeAt(0);

/** Thrown through an evaluation that reads the outcome of a deferred measurement. */
export class OutcomeNeeded extends Error {
  constructor(readonly qubit: number) {
    super(`the outcome of qubit ${qubit} is needed`);
  }
}

/** The bits and variables of one shot. Each has a value, or waits for the outcome of a qubit. */
export class ShotMemory {
  #bits: Uint8Array;
  #variables: Scalar[] = [];
  /** The qubit that each waits for: a bit by its number, a variable by its index's complement. */
  #waiting = new Map<number, number>();

  constructor(bits: number) {
    this.#bits = new Uint8Array(bits);
  }

  clone(): ShotMemory {
    const copy = new ShotMemory(0);
    copy.#bits = this.#bits.slice();
    copy.#variables = this.#variables.slice();
    copy.#waiting = new Map(this.#waiting);
    return copy;
  }

  /** @throws OutcomeNeeded if any of it waits. */
  read(place: Bits | Variable): Scalar {
    if (place.kind === 'variable') {
      this.#require(~place.index);
      return this.#variables[place.index] ?? 0n;
    }
    const { first, size } = place;
    for (let bit = first; bit < first + size; bit++) this.#require(bit);
    if (size === 1) return this.#bits[first] ? 1n : 0n;
    const digits = this.#bits.slice(first, first + size).reverse();
    return BigInt(`0b${digits.join('')}`);
  }

  write(place: Bits | Variable, value: Scalar): void {
    if (place.kind === 'variable') {
      this.#waiting.delete(~place.index);
      this.#variables[place.index] = value;
      return;
    }
    const digits = BigInt.asUintN(place.size, BigInt(value)).toString(2);
    for (let offset = 0; offset < place.size; offset++) {
      this.#waiting.delete(place.first + offset);
      this.#bits[place.first + offset] = digits[digits.length - 1 - offset] === '1' ? 1 : 0;
    }
  }

  /** Makes one bit or variable wait for a qubit's outcome. */
  defer(place: Bits | Variable, qubit: number): void {
    this.#waiting.set(slotOf(place), qubit);
  }

  /** The qubit whose outcome an expression merely names, if it does. */
  awaitedBy(expression: Expression): number | undefined {
    return isSingle(expression) ? this.#waiting.get(slotOf(expression)) : undefined;
  }

  /** Gives an outcome to all that wait for it. */
  settle(qubit: number, outcome: 0 | 1): void {
    for (const [slot, awaited] of this.#waiting) {
      if (awaited !== qubit) continue;
      this.#waiting.delete(slot);
      if (slot < 0) this.#variables[~slot] = BigInt(outcome);
      else this.#bits[slot] = outcome;
    }
  }

  /** The key of the bits as they are now, as a function of the outcomes that they wait for. */
  keys(registers: readonly Register[]): (bitOf: (qubit: number) => 0 | 1) => string {
    const key = Buffer.alloc(this.#bits.length + registers.length - 1, ' ');
    const open: { position: number; qubit: number }[] = [];
    let bit = 0;
    registers.forEach(({ size }, spacesToTheRight) => {
      for (const end = bit + size; bit < end; bit++) {
        const position = key.length - 1 - bit - spacesToTheRight;
        const qubit = this.#waiting.get(bit);
        key[position] = ZERO + this.#bits[bit];
        if (qubit !== undefined) open.push({ position, qubit });
      }
    });
    return (bitOf) => {
      for (const { position, qubit } of open) key[position] = ZERO + bitOf(qubit);
      return key.toString('latin1');
    };
  }

  #require(slot: number): void {
    const qubit = this.#waiting.get(slot);
    if (qubit !== undefined) throw new OutcomeNeeded(qubit);
  }
}

/** Whether an expression is one bit or one variable. */
export function isSingle(expression: Expression): expression is Bits | Variable {
  return expression.kind === 'variable' || (expression.kind === 'bits' && expression.size === 1);
}

function slotOf(place: Bits | Variable): number {
  return place.kind === 'bits' ? place.first : ~place.index;
}
