// What names stand for.

import type { Bits } from '../../circuit/classical/expression.js';
import type { Cell, Type, Value } from './values/value.js';

export interface Qubits {
  readonly kind: 'qubits';
  readonly qubits: readonly number[];
  /** A single qubit goes with every turn of a broadcast. A register of one does not. */
  readonly isSingle: boolean;
}

export interface BitRegister {
  readonly kind: 'bits';
  readonly cells: readonly Cell[];
  /** Present if the cells are consecutive bits of the circuit. */
  readonly run?: Bits;
}

/** One of several things, picked by a position that is not known while reading. */
export interface Choice {
  readonly kind: 'choice';
  readonly position: Value;
  readonly options: readonly Reference[];
}

/** What a name, with any indices, refers to. */
export type Reference =
  | Qubits
  | BitRegister
  | Choice
  | { readonly kind: 'constant'; readonly value: Value }
  // A complex variable has two cells.
  | { readonly kind: 'variable'; readonly type: Type; readonly cells: readonly Cell[] }
  | { readonly kind: 'bits-of'; readonly whole: Reference; readonly positions: readonly number[] }
  | { readonly kind: 'array'; readonly items: readonly Reference[] };

export interface Entry {
  readonly reference: Reference;
  /** Where the name is declared. */
  readonly offset: number;
  readonly isReadOnly: boolean;
}

/** The names of one block. */
export class Scope {
  private entries: Map<string, Entry> | undefined;

  constructor(readonly parent?: Scope) {}

  own(name: string): Entry | undefined {
    return this.entries?.get(name);
  }

  find(name: string): Entry | undefined {
    return this.own(name) ?? this.parent?.find(name);
  }

  set(name: string, entry: Entry): void {
    (this.entries ??= new Map()).set(name, entry);
  }
}

/** A reference of the same shape as `reference`, that is not a choice. */
export function sampleOf(reference: Reference): Exclude<Reference, Choice> {
  return reference.kind === 'choice' ? sampleOf(reference.options[0]) : reference;
}
