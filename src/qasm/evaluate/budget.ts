import { plural } from '../../wording.js';
import { MAX_EXPANSION_STEPS, MAX_INSTRUCTIONS, MAX_LOOP_TURNS, MAX_NESTING } from '../limits.js';
import type { Sources } from '../source.js';

/** What a program has used of the reader's limits. */
export class Budget {
  /** The statement that is being worked on, at which a refusal points. */
  offset = 0;
  /** The instructions that are kept. Whoever drops some takes them off. */
  instructions = 0;
  private readonly sources: Sources;
  private steps = 0;
  private turns = 0;
  private depth = 0;

  constructor(sources: Sources) {
    this.sources = sources;
  }

  /** Refuses, before any of it is done, work that would pass a limit. */
  expect(instructions: number, steps: number): void {
    if (this.instructions + instructions > MAX_INSTRUCTIONS) {
      throw this.refuse('the program expands to too much', MAX_INSTRUCTIONS, 'instruction');
    }
    if (this.steps + steps > MAX_EXPANSION_STEPS) {
      throw this.refuse('the program takes too long to expand', MAX_EXPANSION_STEPS, 'step');
    }
  }

  keep(instructions: number): void {
    this.expect(instructions, 0);
    this.instructions += instructions;
  }

  step(steps = 1): void {
    this.steps += steps;
    if (this.steps > MAX_EXPANSION_STEPS) this.expect(0, 0);
  }

  /** Counts turns of the loop at `offset`. */
  turn(offset: number, turns = 1): void {
    this.offset = offset;
    this.turns += turns;
    if (this.turns <= MAX_LOOP_TURNS) return;
    throw this.refuse('this loop is too long or does not end', MAX_LOOP_TURNS, 'loop turn');
  }

  /** Starts a level of nesting. Every recursion of the evaluator passes through here. */
  descend(): void {
    this.step();
    if (++this.depth <= MAX_NESTING) return;
    throw this.refuse('calls, blocks and brackets nest too deeply', MAX_NESTING, 'level');
  }

  ascend(): void {
    this.depth--;
  }

  private refuse(cause: string, limit: number, unit: string): Error {
    return this.sources.limitError(this.offset, `${cause}; the limit is ${plural(limit, unit)}`);
  }
}
