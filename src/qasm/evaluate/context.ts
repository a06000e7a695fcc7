import type { AnyGate, Parameter } from '../../circuit/instruction.js';
import type { OwnGate } from '../gates/definition.js';
import { GateFactory } from '../gates/gate-factory.js';
import { GateTable } from '../gates/gate-table.js';
import type { Sources } from '../source.js';
import type { Block, GateCall, Name, Subroutine, Syntax, Version } from '../syntax/tree.js';
import { Budget } from './budget.js';
import { Builder, type Exit } from './builder.js';
import { RegisterTable } from './register-table.js';
import { Scope, type Reference } from './scope.js';
import type { Value } from './values/value.js';

/** What belongs to the program, or to one call of a gate or subroutine. */
export interface Frame {
  scope: Scope;
  /** The innermost loop: the exits of one that is unrolled, or a mark for one that shots run. */
  loop?: { readonly break: Exit; readonly continue: Exit } | 'run-time';
  readonly subroutine?: { readonly exit: Exit; readonly result: Reference | undefined };
  readonly gate?: OwnGate;
  /** The call, outside any gate, that this frame comes from. */
  readonly origin?: GateCall;
}

/** The language is recursive. Its parts call back into these, so that their files form no cycle. */
export interface Recursion {
  runBlock(context: Context, block: Block): void;
  runStatements(context: Context, block: Block): void;
  callSubroutine(
    context: Context,
    called: Subroutine,
    operands: readonly Syntax[],
    offset: number,
  ): Value | undefined;
  evaluate(context: Context, expression: Syntax): Value;
  evaluateInteger(context: Context, expression: Syntax, what: string): bigint;
  assignTo(context: Context, target: Reference, at: Syntax, value: Syntax): void;
}

/** All that the reader knows at some point of a program. */
export class Context {
  readonly budget: Budget;
  readonly builder: Builder;
  readonly gates: GateTable;
  readonly registers: RegisterTable;
  readonly factory = new GateFactory();
  readonly subroutines = new Map<string, Subroutine>();
  readonly globals = new Scope();
  /** The names of all inputs, and those of them that have no value yet. */
  readonly inputs = new Set<string>();
  readonly parameters: Parameter[] = [];
  /** The global variables, which may be its outputs. */
  readonly variables: { name: Name; reference: Reference; isOutput: boolean }[] = [];
  /** Where `end` goes. */
  readonly end: Exit;
  frame: Frame = { scope: this.globals };
  /** Takes gates in place of the builder, while a modifier waits for them. */
  collected: AnyGate[] | undefined;
  /** How many loops and choices are open, whose values the reader tries although no shot may. */
  speculation = 0;

  constructor(
    readonly recursion: Recursion,
    readonly sources: Sources,
    readonly version: Version,
    readonly params: Readonly<Record<string, unknown>>,
    /** If present, it takes the values given for real inputs, and those stay parameters. */
    readonly openValues?: Map<string, number>,
  ) {
    this.budget = new Budget(sources);
    this.builder = new Builder(this.budget);
    this.gates = new GateTable(sources, version);
    this.registers = new RegisterTable(sources);
    this.end = this.openExit(0);
  }

  get isGlobal(): boolean {
    return this.frame.scope === this.globals;
  }

  openExit(offset: number): Exit {
    return this.builder.openExit(() => this.sources.site(offset));
  }

  /** Gives a name its meaning in the innermost scope. */
  declare({ text, offset }: Name, reference: Reference, isReadOnly = false): void {
    const earlier = this.frame.scope.own(text);
    if (earlier !== undefined) {
      const line = this.sources.describeLine(earlier.offset, offset);
      throw this.sources.error(offset, `${text} is already declared ${line}; use another name`);
    }
    this.frame.scope.set(text, { reference, offset, isReadOnly });
  }

  /**
   * Reports a value that is wrong, such as an index out of range. Where that may be only because
   * the reader tried it, the error waits for a shot, and the caller goes on with any value.
   */
  fault(offset: number, problem: string): void {
    const { builder } = this;
    const mayWait = builder.isUnreachable || (builder.isConditional && this.speculation > 0);
    if (!mayWait) throw this.sources.error(offset, problem);
    builder.addLast({ kind: 'fail', problem, site: this.sources.site(offset) });
  }

  /** Refuses what would keep a gate from being a fixed unitary. */
  refuseInGate(offset: number, what: string): void {
    if (this.frame.origin === undefined) return;
    throw this.sources.error(offset, `${what} cannot be part of a gate; use a subroutine (def)`);
  }
}
