import type { Readout } from '../instruction.js';
import type { Bits, Expression, Variable } from './expression.js';
import type { Scalar } from './operators.js';
import { flipBit, wordsFor, type RecordTemplate } from './shot-record.js';

/** Thrown through an evaluation that reads the outcome of a deferred measurement. */
export class OutcomeNeeded extends Error {
  constructor(readonly qubit: number) {
    super(`the outcome of qubit ${qubit} is needed`);
  }
}

/** One measurement's readout error, not yet drawn. Until it is, its places hold the true value. */
export interface PendingReadout extends Readout {
  readonly qubit: number;
}

/** Thrown through an evaluation that reads a value which is wrong with this `probability`. */
export class ReadoutNeeded extends Error {
  constructor(
    readonly readout: PendingReadout,
    readonly probability: number,
  ) {
    super(`the reading of qubit ${readout.qubit} is needed`);
  }
}

/** The bits and variables of one shot. Each has a value, or waits for the outcome of a qubit. */
export class ShotMemory {
  private bits: Uint8Array;
  private variables: Scalar[] = [];
  /** The qubit that each waits for: a bit by its number, a variable by its index's complement. */
  private waiting = new Map<number, number>();
  /** Numbered in the same way. Copies of one measurement share a reading. */
  private readouts = new Map<number, PendingReadout>();

  constructor(bits: number) {
    this.bits = new Uint8Array(bits);
  }

  clone(): ShotMemory {
    const copy = new ShotMemory(0);
    copy.bits = this.bits.slice();
    copy.variables = this.variables.slice();
    copy.waiting = new Map(this.waiting);
    copy.readouts = new Map(this.readouts);
    return copy;
  }

  /** @throws OutcomeNeeded or ReadingNeeded if any of it waits. */
  read(place: Bits | Variable): Scalar {
    if (place.kind === 'variable') {
      this.require(~place.index);
      return this.variables[place.index] ?? 0n;
    }
    const { first, size } = place;
    for (let bit = first; bit < first + size; bit++) this.require(bit);
    if (size === 1) return this.bits[first] ? 1n : 0n;
    const digits = this.bits.slice(first, first + size).reverse();
    return BigInt(`0b${digits.join('')}`);
  }

  write(place: Bits | Variable, value: Scalar): void {
    if (place.kind === 'variable') {
      this.waiting.delete(~place.index);
      this.readouts.delete(~place.index);
      this.variables[place.index] = value;
      return;
    }
    const digits = BigInt.asUintN(place.size, BigInt(value)).toString(2);
    for (let offset = 0; offset < place.size; offset++) {
      this.waiting.delete(place.first + offset);
      this.readouts.delete(place.first + offset);
      this.bits[place.first + offset] = digits[digits.length - 1 - offset] === '1' ? 1 : 0;
    }
  }

  /** Makes one bit or variable wait for a qubit's outcome. */
  defer(place: Bits | Variable, qubit: number): void {
    this.waiting.set(slotOf(place), qubit);
  }

  /** Says whether the value that was just measured into one bit or variable may be misread. */
  setReadout(place: Bits | Variable, readout: PendingReadout | undefined): void {
    if (readout) this.readouts.set(slotOf(place), readout);
    else this.readouts.delete(slotOf(place));
  }

  /** If `source` merely names an outcome that is deferred, makes `target` wait for it too. */
  copyDeferred(target: Bits | Variable, source: Expression): boolean {
    if (!isSingle(target) || !isSingle(source)) return false;
    const qubit = this.waiting.get(slotOf(source));
    if (qubit === undefined) return false;
    this.defer(target, qubit);
    this.setReadout(target, this.readouts.get(slotOf(source)));
    return true;
  }

  /** Makes a reading final in all the places that have it. */
  settleReadout(readout: PendingReadout, isWrong: boolean): void {
    for (const [slot, held] of this.readouts) {
      if (held !== readout) continue;
      this.readouts.delete(slot);
      if (!isWrong) continue;
      if (slot < 0) this.variables[~slot] = this.variables[~slot] ? 0n : 1n;
      else this.bits[slot] ^= 1;
    }
  }

  /** Gives an outcome to all that wait for it. */
  settle(qubit: number, outcome: 0 | 1): void {
    for (const [slot, awaited] of this.waiting) {
      if (awaited !== qubit) continue;
      this.waiting.delete(slot);
      if (slot < 0) this.variables[~slot] = BigInt(outcome);
      else this.bits[slot] = outcome;
    }
  }

  /** Whether a variable waits for an outcome, or for a readout error to be drawn. */
  isOpen({ index }: Variable): boolean {
    return this.waiting.has(~index) || this.readouts.has(~index);
  }

  /** For the bits as they are now, and for some open variables, which take the bits from `first` on. */
  template(variables: readonly Variable[], first: number): RecordTemplate {
    const known = new Uint32Array(wordsFor(first + variables.length));
    const open: { bit: number; qubit: number }[] = [];
    const readouts = new Map<PendingReadout, Readout & { bits: number[] }>();
    const add = (slot: number, bit: number, isOne: boolean) => {
      const [qubit, readout] = [this.waiting.get(slot), this.readouts.get(slot)];
      if (qubit !== undefined) open.push({ bit, qubit });
      else if (isOne) flipBit(known, bit);
      if (readout === undefined) return;
      if (!readouts.has(readout)) readouts.set(readout, { ...readout, bits: [] });
      readouts.get(readout)!.bits.push(bit);
    };
    this.bits.forEach((value, bit) => add(bit, bit, value === 1));
    variables.forEach(({ index }, at) => add(~index, first + at, Boolean(this.variables[index])));
    return { known, open, readouts: [...readouts.values()] };
  }

  private require(slot: number): void {
    const qubit = this.waiting.get(slot);
    if (qubit !== undefined) throw new OutcomeNeeded(qubit);
    const readout = this.readouts.get(slot);
    if (readout === undefined) return;
    const isOne = slot < 0 ? this.variables[~slot] : this.bits[slot];
    throw new ReadoutNeeded(readout, isOne ? readout.oneToZero : readout.zeroToOne);
  }
}

/** Whether an expression is one bit or one variable. */
export function isSingle(expression: Expression): expression is Bits | Variable {
  return expression.kind === 'variable' || (expression.kind === 'bits' && expression.size === 1);
}

function slotOf(place: Bits | Variable): number {
  return place.kind === 'bits' ? place.first : ~place.index;
}
