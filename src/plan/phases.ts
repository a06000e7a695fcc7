import {
  MAX_BITS,
  and,
  bit,
  count,
  lowest,
  members,
  or,
  withoutLowest,
  xor,
  type Mask,
} from './bits.js';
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
  /** The terms on one wire, by wire, and those on several. */
  private singles = new Float64Array(MAX_BITS);
  private terms = new Map<Mask, Turns>();
  /** A superset of the wires of `terms`, which saves most searches of them. */
  private linked: Mask = 0;

  get isEmpty(): boolean {
    return this.global === 0 && this.terms.size === 0 && this.singles.every((turns) => turns === 0);
  }

  /** The number of terms on several wires. */
  get size(): number {
    return this.terms.size;
  }

  clone(): WaitingPhases {
    const copy = new WaitingPhases();
    copy.global = this.global;
    copy.singles.set(this.singles);
    copy.terms = new Map(this.terms);
    copy.linked = this.linked;
    return copy;
  }

  addGlobal(turns: number): void {
    this.global = wrap(this.global + turns);
  }

  /** A term on no wires has no effect. */
  add(wires: Mask, turns: number): void {
    if (wires === 0) return;
    if (withoutLowest(wires) === 0) {
      const wire = lowest(wires);
      this.singles[wire] = wrap(this.singles[wire] + wrap(turns));
      return;
    }
    const sum = wrap((this.terms.get(wires) ?? 0) + wrap(turns));
    if (sum === 0) this.terms.delete(wires);
    else this.terms.set(wires, sum);
    this.linked = or(this.linked, wires);
  }

  /** Whether any term is on any of `wires`. */
  touches(wires: Mask): boolean {
    if (members(wires).some((wire) => this.singles[wire] !== 0)) return true;
    return [...this.terms.keys()].some((key) => and(key, wires) !== 0);
  }

  /** Removes and returns the terms on any of `wires`. */
  take(wires: Mask): PhaseTerm[] {
    const taken: PhaseTerm[] = [];
    for (let rest = wires; rest !== 0; rest = withoutLowest(rest)) {
      const wire = lowest(rest);
      if (this.singles[wire] !== 0) taken.push({ wires: bit(wire), turns: this.singles[wire] });
      this.singles[wire] = 0;
    }
    if (and(wires, this.linked) === 0) return taken;
    this.linked = 0;
    for (const key of this.terms.keys()) {
      if (and(key, wires) === 0) {
        this.linked = or(this.linked, key);
      } else {
        taken.push({ wires: key, turns: this.terms.get(key)! });
        this.terms.delete(key);
      }
    }
    return taken;
  }

  /** Lets a CX run before the phases instead of after them. */
  passControlledNot(control: Mask, target: number): void {
    for (const term of this.take(bit(target))) this.add(xor(term.wires, control), term.turns);
  }

  /** The phase of the basis state in which exactly the wires `ones` are 1. */
  at(ones: Mask): Turns {
    let sum = this.global;
    for (const wire of members(ones)) sum = wrap(sum + this.singles[wire]);
    this.terms.forEach((turns, wires) => {
      if (count(and(wires, ones)) % 2 === 1) sum = wrap(sum + turns);
    });
    return sum;
  }
}
