import type { Bits, Expression, Variable } from './expression.js';
import type { Readout, Register } from './instruction.js';
import type { Scalar } from './operators.js';

const ZERO = '0'.charCodeAt(0);

/** Thrown through an evaluation that reads the outcome of a deferred measurement. */
export class OutcomeNeeded extends Error {
  constructor(readonly qubit: number) {
    super(`the outcome of qubit ${qubit} is needed`);
  }
}

/** One measurement's readout error, not yet drawn. Until it is, its places hold the true value. */
export interface Reading extends Readout {
  readonly qubit: number;
}

/** Thrown through an evaluation that reads a value which is wrong with this `probability`. */
export class ReadingNeeded extends Error {
  constructor(
    readonly reading: Reading,
    readonly probability: number,
  ) {
    super(`the reading of qubit ${reading.qubit} is needed`);
  }
}

/** A readout error that is left for the end, and the characters of the key that it would flip. */
export interface KeyReading extends Readout {
  readonly positions: readonly number[];
}

/** The bits and variables of one shot. Each has a value, or waits for the outcome of a qubit. */
export class ShotMemory {
  #bits: Uint8Array;
  #variables: Scalar[] = [];
  /** The qubit that each waits for: a bit by its number, a variable by its index's complement. */
  #waiting = new Map<number, number>();
  /** Numbered in the same way. Copies of one measurement share a reading. */
  #readings = new Map<number, Reading>();

  constructor(bits: number) {
    this.#bits = new Uint8Array(bits);
  }

  clone(): ShotMemory {
    const copy = new ShotMemory(0);
    copy.#bits = this.#bits.slice();
    copy.#variables = this.#variables.slice();
    copy.#waiting = new Map(this.#waiting);
    copy.#readings = new Map(this.#readings);
    return copy;
  }

  /** @throws OutcomeNeeded or ReadingNeeded if any of it waits. */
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
      this.#readings.delete(~place.index);
      this.#variables[place.index] = value;
      return;
    }
    const digits = BigInt.asUintN(place.size, BigInt(value)).toString(2);
    for (let offset = 0; offset < place.size; offset++) {
      this.#waiting.delete(place.first + offset);
      this.#readings.delete(place.first + offset);
      this.#bits[place.first + offset] = digits[digits.length - 1 - offset] === '1' ? 1 : 0;
    }
  }

  /** Makes one bit or variable wait for a qubit's outcome. */
  defer(place: Bits | Variable, qubit: number): void {
    this.#waiting.set(slotOf(place), qubit);
  }

  /** Says whether the value that was just measured into one bit or variable may be misread. */
  setReading(place: Bits | Variable, reading: Reading | undefined): void {
    if (reading) this.#readings.set(slotOf(place), reading);
    else this.#readings.delete(slotOf(place));
  }

  /** If `source` merely names an outcome that is deferred, makes `target` wait for it too. */
  copyDeferred(target: Bits | Variable, source: Expression): boolean {
    if (!isSingle(target) || !isSingle(source)) return false;
    const qubit = this.#waiting.get(slotOf(source));
    if (qubit === undefined) return false;
    this.defer(target, qubit);
    this.setReading(target, this.#readings.get(slotOf(source)));
    return true;
  }

  /** Makes a reading final in all the places that have it. */
  settleReading(reading: Reading, isWrong: boolean): void {
    for (const [slot, held] of this.#readings) {
      if (held !== reading) continue;
      this.#readings.delete(slot);
      if (!isWrong) continue;
      if (slot < 0) this.#variables[~slot] = this.#variables[~slot] ? 0n : 1n;
      else this.#bits[slot] ^= 1;
    }
  }

  /** The readings that the bits still have. */
  keyReadings(registers: readonly Register[]): KeyReading[] {
    if (this.#readings.size === 0) return [];
    const found = new Map<Reading, Readout & { positions: number[] }>();
    this.#forEachBit(registers, (bit, position) => {
      const reading = this.#readings.get(bit);
      if (reading === undefined) return;
      if (!found.has(reading)) found.set(reading, { ...reading, positions: [] });
      found.get(reading)!.positions.push(position);
    });
    return [...found.values()];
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
    this.#forEachBit(registers, (bit, position) => {
      const qubit = this.#waiting.get(bit);
      key[position] = ZERO + this.#bits[bit];
      if (qubit !== undefined) open.push({ position, qubit });
    });
    return (bitOf) => {
      for (const { position, qubit } of open) key[position] = ZERO + bitOf(qubit);
      return key.toString('latin1');
    };
  }

  /** `position` is that of the bit's character in a key. */
  #forEachBit(
    registers: readonly Register[],
    visit: (bit: number, position: number) => void,
  ): void {
    const last = this.#bits.length + registers.length - 2;
    let bit = 0;
    registers.forEach(({ size }, spacesToTheRight) => {
      for (const end = bit + size; bit < end; bit++) visit(bit, last - bit - spacesToTheRight);
    });
  }

  #require(slot: number): void {
    const qubit = this.#waiting.get(slot);
    if (qubit !== undefined) throw new OutcomeNeeded(qubit);
    const reading = this.#readings.get(slot);
    if (reading === undefined) return;
    const isOne = slot < 0 ? this.#variables[~slot] : this.#bits[slot];
    throw new ReadingNeeded(reading, isOne ? reading.oneToZero : reading.zeroToOne);
  }
}

/** Whether an expression is one bit or one variable. */
function isSingle(expression: Expression): expression is Bits | Variable {
  return expression.kind === 'variable' || (expression.kind === 'bits' && expression.size === 1);
}

function slotOf(place: Bits | Variable): number {
  return place.kind === 'bits' ? place.first : ~place.index;
}
