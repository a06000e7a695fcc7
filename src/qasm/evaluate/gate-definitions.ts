// A program's own gates. A body is checked when it is declared, even if the gate is never used.

import type { Definition } from '../gates/definition.js';
import { FALLBACKS } from '../gates/library.js';
import { findRepeat } from '../repeats.js';
import { nameOf, termsOf, type Block, type GateDeclaration, type Syntax } from '../syntax/tree.js';
import type { Context } from './context.js';
import { requireGlobal } from './declarations.js';
import { checkCall, findGate, isNop } from './gate-calls.js';
import { CONSTANTS, findFunction } from './values/functions.js';
import { undeclared } from './values/references.js';

export function declareGate(context: Context, declaration: GateDeclaration): void {
  const { name, parameters, qubits, body } = declaration;
  requireGlobal(context, declaration.offset, body ? 'gate' : 'opaque');
  const names = [...parameters, ...qubits];
  const repeat = findRepeat(names.map(({ text }) => text));
  if (repeat !== undefined) {
    const { offset, text } = names[repeat];
    throw context.sources.error(offset, `${text} names two arguments of ${name.text}; rename one`);
  }
  context.budget.keep(8);
  const signature = { name: name.text, angles: parameters.length, qubits: qubits.length };
  let definition: Definition;
  if (body) {
    const { cost, callees, namesUsed } = new BodyCheck(context, declaration).check(body);
    const usesAngles = parameters.some(({ text }) => namesUsed.has(text));
    definition = { kind: 'defined', ...signature, cost, declaration, body, callees, usesAngles };
  } else {
    // Version 2 has no way to define a delay or a barrier, so tools declare them as opaque gates.
    // Qiskit puts a number after the name of each further delay.
    const known = FALLBACKS[2].get(name.text.replace(/^delay_\d+$/, 'delay'));
    const isIdle =
      known?.kind === 'delay' || (known?.kind === 'built-in' && known.parts.length === 0);
    definition =
      isIdle && known.angles === parameters.length
        ? { ...known, ...signature }
        : { kind: 'opaque', ...signature, cost: { instructions: 0, steps: 0 } };
  }
  context.gates.add(name, definition);
}

class BodyCheck {
  readonly cost = { instructions: 0, steps: 0 };
  readonly callees = new Map<string, Definition>();
  readonly namesUsed = new Set<string>();
  private readonly context: Context;
  private readonly name: string;
  private readonly qubits: ReadonlySet<string>;
  /** The gate's angles, and the variables of the loops that are open. */
  private readonly values: Set<string>;

  constructor(context: Context, { name, parameters, qubits }: GateDeclaration) {
    this.context = context;
    this.name = name.text;
    this.qubits = new Set(qubits.map(({ text }) => text));
    this.values = new Set(parameters.map(({ text }) => text));
  }

  /** A loop may have no turns, so what is in one adds nothing to the cost. */
  check(block: Block, isCertain = true): this {
    for (const statement of block) {
      switch (statement.kind) {
        case 'call': {
          const { modifiers, angles, operands } = statement;
          this.checkOperands(operands);
          if (isNop(this.context, statement)) break;
          const callee = findGate(this.context, statement);
          const counted = modifiers.flatMap(({ operand }) => operand ?? []);
          const terms = [...counted, ...angles].reduce(
            (sum, each) => sum + this.checkNames(each),
            0,
          );
          if (modifiers.length === 0) checkCall(this.context, statement, callee, 0);
          this.checkDistinct(statement.name, operands);
          this.callees.set(statement.name, callee);
          if (!isCertain) break;
          if (modifiers.every(({ kind }) => kind !== 'pow'))
            this.cost.instructions += callee.cost.instructions;
          this.cost.steps += callee.cost.steps + 1 + operands.length + terms;
          break;
        }
        // Qiskit writes `initialize` as a gate that starts with resets.
        case 'reset':
          this.checkOperands(statement.operands);
          break;
        case 'idle':
          this.checkOperands(statement.operands);
          for (const term of statement.duration ? termsOf(statement.duration) : []) {
            if (term.kind === 'name') this.namesUsed.add(term.name);
          }
          break;
        case 'block':
          this.check(statement.body, isCertain);
          break;
        case 'for': {
          const { text } = statement.name;
          const isNew = !this.values.has(text);
          this.checkNames(statement.values);
          this.values.add(text);
          this.check(statement.body, false);
          if (isNew) this.values.delete(text);
          break;
        }
        default:
          throw this.context.sources.error(
            statement.offset,
            `only gates, resets, barriers and for loops may come before the '}' that ends ${this.name}`,
          );
      }
    }
    return this;
  }

  private checkOperands(operands: readonly Syntax[]): void {
    const { sources } = this.context;
    for (const operand of operands) {
      const name = nameOf(operand);
      if (!this.qubits.has(name)) {
        throw sources.error(
          operand.offset,
          `${name} is not a qubit of gate ${this.name}; a gate may use only the qubits it is given`,
        );
      }
      if (operand.kind === 'index') {
        throw sources.error(
          operand.lists[0][0].offset,
          `${name} is a single qubit; remove the index`,
        );
      }
    }
  }

  private checkDistinct(callee: string, operands: readonly Syntax[]): void {
    const repeat = findRepeat(operands.map(nameOf));
    if (repeat === undefined) return;
    throw this.context.sources.error(
      operands[repeat].offset,
      `${nameOf(operands[repeat])} is given to ${callee} twice; its qubits must differ`,
    );
  }

  /** Returns the number of terms. */
  private checkNames(expression: Syntax): number {
    const context = this.context;
    const terms = termsOf(expression);
    for (const term of terms) {
      if (term.kind === 'name') {
        const { name, offset } = term;
        this.namesUsed.add(name);
        const isDeclared =
          this.values.has(name) || CONSTANTS.has(name) || context.globals.own(name);
        if (!isDeclared) throw undeclared(context, name, offset);
      } else if (term.kind === 'function' && term.name !== 'sizeof') {
        if (!context.subroutines.has(term.name)) findFunction(context, term);
      }
    }
    return terms.length;
  }
}
