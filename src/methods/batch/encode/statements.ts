// The words and numbers from which native/batch/compiler.cpp makes a batch program.

import type { Gate } from '../../../circuit/gates.js';

/** Each with the words that follow it. A list of qubits starts with its length. */
export const Statement = {
  /** code, slot, and three operands */
  compute: 0,
  /** label */
  label: 1,
  jump: 2,
  /** label, operand */
  jumpUnless: 3,
  turn: 4,
  /** an operand, which is a fault if it is NaN */
  fail: 5,
  /** slot, and the operands of its chances if it is 0 and if it is 1 */
  misread: 6,
  /** two qubits */
  controlledNot: 7,
  swap: 8,
  /** controls, those that must be 1, targets, entries */
  matrix: 9,
  /** controls, those that must be 1, flips, signs, whether it is a phase, slot, scale and offset */
  rotate: 10,
  /** qubits, and the image of each Pauli string */
  clifford: 11,
  /** qubit, slot */
  measure: 12,
  /** qubit */
  reset: 13,
  /** qubits, chance, outcomes, bounds, codes, matrices, a list of flips and signs, effects */
  channel: 14,
  /** a list of flips, signs and weight */
  observable: 15,
  /** whether it is weighted, a list of slots */
  gradient: 16,
  /** qubits */
  probabilities: 17,
  /** a list of indices, which is empty for all */
  amplitudes: 18,
  /** how many are the key's bits and how many are integers, a list of slots */
  record: 19,
  /** qubit, whether it has a readout error, its two chances */
  final: 20,
} as const;

/** In place of a slot, a qubit or some numbers. */
export const NONE = -1;
/** The bit of an operand that names a number, and not a slot. */
const CONSTANT = 1 << 31;
/** The operand of the number 0. */
export const ZERO = CONSTANT;

/** The circuit has something that only the general method can run. */
export class Unsupported extends Error {}

export interface Encoded {
  readonly words: readonly number[];
  readonly numbers: readonly number[];
  /** The variables that follow the key in a shot's record. */
  readonly variables: readonly { readonly index: number; readonly isReal: boolean }[];
}

/** Some numbers of a program that follow from a gate's angles. */
export interface AngleUse {
  readonly gate: Gate;
  /** Sets them for a gate that differs only in its angles. */
  readonly write: (gate: Gate, numbers: Float64Array) => void;
}

export class Statements {
  /** The header's words are set last. */
  readonly words = [0, 0, 0, 0, 0, 0, 0];
  readonly numbers = [0];
  private readonly places = new Map<object, number>();

  /** The first `slots` are taken. If `angleUses` is given, it is filled. */
  constructor(
    public slots: number,
    readonly angleUses?: AngleUse[],
  ) {}

  newSlot(): number {
    return this.slots++;
  }

  /** Gives its place. */
  number(value: number): number {
    return this.numbers.push(value) - 1;
  }

  constant(value: number): number {
    return CONSTANT | this.number(value);
  }

  /** Gives the place of the first. */
  append(list: ArrayLike<number>): number {
    for (let at = 0; at < list.length; at++) this.numbers.push(list[at]);
    return this.numbers.length - list.length;
  }

  /** The place of some lists, one after the other. They are written once for each `owner`. */
  table(owner: object, lists: Iterable<ArrayLike<number>>): number {
    let place = this.places.get(owner);
    if (place === undefined) {
      this.places.set(owner, (place = this.numbers.length));
      for (const list of lists) this.append(list);
    }
    return place;
  }

  list(items: readonly number[]): void {
    this.words.push(items.length);
    for (const item of items) this.words.push(item);
  }
}

/** A Pauli string is this times its masks as native/kernels/batch/program.hpp reads them. */
export function signOfString(flips: number, signs: number): 1 | -1 {
  let ys = 0;
  for (let rest = flips & signs; rest !== 0; rest &= rest - 1) ys++;
  return ys & 2 ? -1 : 1;
}
