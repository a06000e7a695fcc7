import type { Readout } from '../instruction.js';
import type { Bits, Expression, Variable } from './expression.js';
import type { Scalar } from './operators.js';
import { flipBit, wordsFor, type RecordTemplate } from './shot-record.js';

/**
 * The bits and variables of one shot. Each has a value, or waits for the outcome of a qubit. What
 * waits, or has a readout error still to be drawn, is never read: see mid-circuit.ts.
 */
export class ShotMemory {
  private bits: Uint8Array;
  private variables: Scalar[] = [];
  /** The qubit that each waits for: a bit by its number, a variable by its index's complement. */
  private waiting = new Map<number, number>();
  /** Numbered in the same way. Copies of one measurement share one object. */
  private readouts = new Map<number, Readout>();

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

  read(place: Bits | Variable): Scalar {
    if (place.kind === 'variable') return this.variables[place.index] ?? 0n;
    const { first, size } = place;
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

  /** Leaves the outcome of `qubit`, or a readout error, of one bit or variable to the end. */
  defer(place: Bits | Variable, qubit: number | undefined, readout: Readout | undefined): void {
    if (qubit !== undefined) this.waiting.set(slotOf(place), qubit);
    if (readout) this.readouts.set(slotOf(place), readout);
  }

  /** Assigns one bit or variable to another, with whatever is left to the end. */
  copy(target: Bits | Variable, source: Bits | Variable): void {
    const [qubit, readout] = [this.waiting.get(slotOf(source)), this.readouts.get(slotOf(source))];
    this.write(target, this.read(source));
    this.defer(target, qubit, readout);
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
    const readouts = new Map<Readout, Readout & { bits: number[] }>();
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
}

/** Whether an expression is one bit or one variable. */
export function isSingle(expression: Expression): expression is Bits | Variable {
  return expression.kind === 'variable' || (expression.kind === 'bits' && expression.size === 1);
}

function slotOf(place: Bits | Variable): number {
  return place.kind === 'bits' ? place.first : ~place.index;
}
