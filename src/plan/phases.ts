import { and, bit, count, xor, type Mask } from './bits.js';
import { wrap, type Turns } from './turns.js';

/** A phase on the basis states in which an odd number of `wires` are 1. */
export interface PhaseTerm {
  readonly wires: Mask;
  readonly turns: Turns;
}

/**
 * Diagonal gates that have not been applied to the stored amplitudes yet. They are kept as terms on
 * parities, a form that a CX maps to itself, until a gate moves one of their wires.
 */
export class WaitingPhases {
  /** The phase of the whole state. */
  global: Turns = 0;
  private terms = new Map<Mask, Turns>();

  get size(): number {
    return this.terms.size;
  }

  clone(): WaitingPhases {
    const copy = new WaitingPhases();
    copy.global = this.global;
    copy.terms = new Map(this.terms);
    return copy;
  }

  addGlobal(turns: number): void {
    this.global = wrap(this.global + turns);
  }

  /** A term on no wires has no effect. */
  add(wires: Mask, turns: number): void {
    if (wires === 0) return;
    const sum = wrap((this.terms.get(wires) ?? 0) + wrap(turns));
    if (sum === 0) this.terms.delete(wires);
    else this.terms.set(wires, sum);
  }

  /** Removes and returns the terms on any of `wires`. */
  take(wires: Mask): PhaseTerm[] {
    const taken: PhaseTerm[] = [];
    this.terms.forEach((turns, key) => {
      if (and(key, wires) !== 0) taken.push({ wires: key, turns });
    });
    for (const term of taken) this.terms.delete(term.wires);
    return taken;
  }

  /** Lets a CX run before the phases instead of after them. */
  passControlledNot(control: Mask, target: number): void {
    for (const term of this.take(bit(target))) this.terms.set(xor(term.wires, control), term.turns);
  }

  /** The phase of the basis state in which exactly the wires `ones` are 1. */
  at(ones: Mask): Turns {
    let sum = this.global;
    this.terms.forEach((turns, wires) => {
      if (count(and(wires, ones)) % 2 === 1) sum = wrap(sum + turns);
    });
    return sum;
  }
}
