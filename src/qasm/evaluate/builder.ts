// Collects a circuit's instructions, and keeps track of which variables the reader still knows.
//
// A *region* is code that a shot may skip or repeat. A variable that is written in a region that
// began after its declaration stops being known: its value is stored before the region, and shots
// keep it from then on. Regions and declarations are ordered by a clock.

import { constant, operation } from '../../circuit/classical/expression.js';
import type { Expression, Variable } from '../../circuit/classical/expression.js';
import type { Instruction } from '../../circuit/instruction.js';
import type { Site } from '../../circuit/site.js';
import type { Budget } from './budget.js';
import { stored, type Cell, type Type, type Value } from './values/value.js';

interface BuilderRegion {
  readonly since: number;
  readonly isLoop: boolean;
  instructions: Instruction[];
  /** Whether it is a loop whose body was read with a value that the body turned out to change. */
  isStale: boolean;
  /** The exits that a shot may be taking when it leaves this region. */
  passing?: Set<Exit>;
}

/**
 * Where `break`, `continue`, `return` or `end` goes: the end of something that is being unrolled.
 * If only some shots take it, the rest of that thing becomes a loop of one turn, which they break.
 */
export interface Exit {
  readonly since: number;
  readonly site: () => Site;
  /** Set by a shot that takes the exit, so that it also breaks out of the loops on its way. */
  flag?: Variable;
}

const ALWAYS = constant(1n);
const BREAK: Instruction = { kind: 'break' };
/** The memory that an instruction with lists and a condition takes, in plain gates. */
const CONTROL_WEIGHT = 3;

export class Builder {
  private readonly budget: Budget;
  private readonly regions: BuilderRegion[] = [
    { since: 0, isLoop: false, instructions: [], isStale: false },
  ];
  private clock = 0;
  private variables = 0;
  /** The oldest exit that a shot may have taken, and the oldest cell whose known value changed. */
  private oldest = { taken: Infinity, changed: Infinity };
  /** While code is unreachable, the `since` of the region or exit at whose end that stops. */
  private leaving: number | undefined;

  constructor(budget: Budget) {
    this.budget = budget;
  }

  /** The instructions of the innermost region, or of the program. */
  get instructions(): Instruction[] {
    return this.innermost.instructions;
  }

  /** Whether no shot gets here, so that statements are skipped and nothing is added. */
  get isUnreachable(): boolean {
    return this.leaving !== undefined;
  }

  /** Whether some shots may not get here. */
  get isConditional(): boolean {
    return this.regions.length > 1;
  }

  private get innermost(): BuilderRegion {
    return this.regions[this.regions.length - 1];
  }

  /** Adds an instruction that takes the memory of `weight` plain gates. */
  add(instruction: Instruction, weight = 1): void {
    if (this.isUnreachable) return;
    this.budget.keep(weight);
    this.instructions.push(instruction);
  }

  /** Adds an instruction after which no shot goes on in this region. */
  addLast(instruction: Instruction): void {
    this.add(instruction);
    this.leaving ??= this.innermost.since;
  }

  newVariable(): Variable {
    return { kind: 'variable', index: this.variables++ };
  }

  newCell(known: Value | undefined, place?: Cell['place']): Cell {
    return { born: this.clock, known, place };
  }

  /** The value as it is now, in a variable of its own. */
  store(value: Value): Value {
    const target = this.newVariable();
    this.add({ kind: 'assign', target, value: value.expression }, 2);
    return stored(value.type, target);
  }

  read(cell: Cell, type: Type): Value {
    return cell.known ?? stored(type, this.placeOf(cell));
  }

  write(cell: Cell, value: Value): void {
    if (this.isUnreachable) return;
    if (cell.place?.kind !== 'bits') {
      if (cell.known || !value.isVolatile)
        this.oldest.changed = Math.min(this.oldest.changed, cell.born);
      if (cell.born < this.innermost.since) this.spill(cell);
      else cell.known = value.isVolatile ? undefined : value;
      if (cell.known) return;
    }
    this.add({ kind: 'assign', target: this.placeOf(cell), value: value.expression }, 2);
  }

  /** Adds what `body` and `otherwise` add, under a condition that is not known. */
  conditional(condition: Expression, body: () => void, otherwise?: () => void): void {
    const taken = this.within(false, body);
    const others = otherwise && this.within(false, otherwise);
    if (taken.instructions.length + (others?.instructions.length ?? 0) === 0) return;
    const lists = { body: taken.instructions.slice(), otherwise: others?.instructions ?? [] };
    this.add({ kind: 'if', condition, ...lists }, CONTROL_WEIGHT);
    this.passOn(taken);
    if (others) this.passOn(others);
  }

  /** Adds a loop that shots run. Both functions are called again if the body changes a variable. */
  loop(site: Site, test: () => Expression, body: () => void): void {
    let condition: Expression = ALWAYS;
    const turn = () => {
      condition = test();
      if (this.instructions.length > 0) {
        const fails = operation('!', [condition]);
        this.add({ kind: 'if', condition: fails, body: [BREAK], otherwise: [] }, CONTROL_WEIGHT);
        condition = ALWAYS;
      }
      body();
    };
    const { instructions } = this.budget;
    let region = this.within(true, turn);
    while (region.isStale) {
      this.budget.instructions = instructions;
      region = this.within(true, turn);
    }
    this.add({ kind: 'while', condition, body: region.instructions, site }, CONTROL_WEIGHT);
    this.passOn(region);
  }

  /** Starts something that may be left early. `closeExit` must follow. */
  openExit(site: () => Site): Exit {
    return { since: ++this.clock, site };
  }

  /** Runs one turn of the loop that ends at `exit`, and tells what it did to the world outside. */
  watch(exit: Exit, turn: () => void): { mayHaveLeft: boolean; changedKnown: boolean } {
    const outer = this.oldest;
    const inner = (this.oldest = { taken: Infinity, changed: Infinity });
    turn();
    outer.taken = Math.min(outer.taken, inner.taken);
    outer.changed = Math.min(outer.changed, inner.changed);
    this.oldest = outer;
    return { mayHaveLeft: inner.taken <= exit.since, changedKnown: inner.changed < exit.since };
  }

  take(exit: Exit): void {
    if (this.isUnreachable) return;
    if (this.innermost.since <= exit.since) {
      this.leaving = exit.since;
      return;
    }
    if (exit.flag === undefined) {
      exit.flag = this.newVariable();
      const position = this.regions.findIndex(({ since }) => since > exit.since);
      this.addBefore(position, { kind: 'assign', target: exit.flag, value: constant(0n) });
      const rest = { since: exit.since, isLoop: true, instructions: [], isStale: false };
      this.regions.splice(position, 0, rest);
    }
    this.oldest.taken = Math.min(this.oldest.taken, exit.since);
    (this.innermost.passing ??= new Set()).add(exit);
    this.add({ kind: 'assign', target: exit.flag, value: ALWAYS });
    this.addLast(BREAK);
  }

  closeExit(exit: Exit): void {
    if (this.leaving === exit.since) this.leaving = undefined;
    if (exit.flag === undefined) return;
    const rest = this.innermost;
    this.regions.pop();
    rest.passing?.delete(exit);
    rest.instructions.push(BREAK);
    const loop = { condition: ALWAYS, body: rest.instructions, site: exit.site() };
    this.add({ kind: 'while', ...loop }, CONTROL_WEIGHT);
    this.passOn(rest);
  }

  private within(isLoop: boolean, body: () => void): BuilderRegion {
    const region = { since: ++this.clock, isLoop, instructions: [], isStale: false };
    this.budget.descend();
    this.regions.push(region);
    body();
    this.regions.pop();
    this.budget.ascend();
    if (this.leaving === region.since) this.leaving = undefined;
    return region;
  }

  /** Lets the shots that are taking an exit go on with it after a region that was just added. */
  private passOn({ passing, isLoop }: BuilderRegion): void {
    for (const exit of passing ?? []) {
      (this.innermost.passing ??= new Set()).add(exit);
      if (!isLoop || exit.flag === undefined) continue;
      this.add({ kind: 'if', condition: exit.flag, body: [BREAK], otherwise: [] }, CONTROL_WEIGHT);
    }
  }

  private spill(cell: Cell): void {
    if (cell.known === undefined) return;
    const position = this.regions.findIndex(({ since }) => since > cell.born);
    const target = this.placeOf(cell);
    this.addBefore(position, { kind: 'assign', target, value: cell.known.expression });
    for (const region of this.regions.slice(position)) region.isStale = true;
    cell.known = undefined;
  }

  /** Adds an instruction in front of an open region, which joins its parent only when it closes. */
  private addBefore(position: number, instruction: Instruction): void {
    this.budget.keep(2);
    this.regions[position - 1].instructions.push(instruction);
  }

  private placeOf(cell: Cell): NonNullable<Cell['place']> {
    return (cell.place ??= this.newVariable());
  }
}
