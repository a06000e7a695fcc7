// Takes the statements of a program in order, and builds its circuit.

import { circuitOf, type Circuit } from '../../circuit/circuit.js';
import { checkParameterNames } from '../../circuit/parameters/binding.js';
import type { Block, Statement } from '../syntax/tree.js';
import type { Context } from './context.js';
import { runFor, runIf, runJump, runSwitch, runWhile } from './control-flow.js';
import { assign, declare, declareAlias, requireGlobal } from './declarations.js';
import { runDelay } from './delays.js';
import { runCall } from './gate-calls.js';
import { declareGate } from './gate-definitions.js';
import { measureAside, reset } from './measurement.js';
import { outputsOf } from './outputs.js';
import { runPragma } from './pragmas.js';
import { Scope } from './scope.js';
import { declareSubroutine, runReturn } from './subroutines.js';
import { evaluate } from './values/expressions.js';
import { resolveQubits } from './values/references.js';

const DECLARATIONS: readonly Statement['kind'][] = ['declaration', 'alias', 'gate', 'def'];

/** After `end`, registers are still declared, because they count in the qubits and the keys. */
export function runGlobalStatement(context: Context, statement: Statement): void {
  if (context.builder.isUnreachable && !DECLARATIONS.includes(statement.kind)) return;
  runStatement(context, statement);
}

/** The circuit, once every statement has been run. `offset` is the end of the text. */
export function finishProgram(context: Context, offset: number): Circuit {
  const { builder, registers } = context;
  builder.closeExit(context.end);
  if (registers.qubits === 0) {
    const example = context.version === 2 ? 'qreg q[2];' : 'qubit[2] q;';
    throw context.sources.error(
      offset,
      `the program has no qubits; declare some, as in '${example}'`,
    );
  }
  checkParameterNames(context.params, [...context.inputs]);
  const outputs = outputsOf(context);
  return circuitOf({
    qubits: registers.qubits,
    registers: registers.classical,
    instructions: builder.instructions,
    parameters: context.parameters,
    outputs,
    declarations: {
      qubitRegisters: registers.quantum,
      hasPhysicalQubits: registers.arePhysical,
      gateNames: context.gates.ownNames,
    },
  });
}

/** Runs statements in a scope of their own. */
export function runBlock(context: Context, block: Block): void {
  const { frame } = context;
  const { scope } = frame;
  frame.scope = new Scope(scope);
  runStatements(context, block);
  frame.scope = scope;
}

/** Runs statements in the current scope, up to one that leaves it. */
export function runStatements(context: Context, block: Block): void {
  context.budget.descend();
  for (const statement of block) {
    if (context.builder.isUnreachable) break;
    runStatement(context, statement);
  }
  context.budget.ascend();
}

function runStatement(context: Context, statement: Statement): void {
  const { offset } = statement;
  if (context.frame.origin === undefined) context.budget.offset = offset;
  context.budget.step();
  switch (statement.kind) {
    case 'call':
      return runCall(context, statement);
    case 'assign':
      return assign(context, statement);
    case 'declaration':
      return declare(context, statement);
    case 'alias':
      return declareAlias(context, statement.name, statement.value);
    case 'gate':
      return declareGate(context, statement);
    case 'def':
      return declareSubroutine(context, statement);
    case 'include':
      return requireGlobal(context, offset, 'include');
    case 'expression': {
      const { value } = statement;
      if (value.kind !== 'measure') evaluate(context, value);
      else measureAside(context, resolveQubits(context, value.operand), offset);
      return;
    }
    case 'reset':
      return statement.operands.forEach((operand) => reset(context, operand));
    case 'pragma':
      return runPragma(context, statement);
    case 'idle':
      if (statement.duration) return runDelay(context, statement.duration, statement.operands);
      return statement.operands.forEach((operand) => resolveQubits(context, operand));
    case 'block':
      return runBlock(context, statement.body);
    case 'if':
      return runIf(context, statement);
    case 'switch':
      return runSwitch(context, statement);
    case 'for':
      return runFor(context, statement);
    case 'while':
      return runWhile(context, statement);
    case 'break':
    case 'continue':
      return runJump(context, statement.kind, offset);
    case 'return':
      return runReturn(context, statement.value, offset);
    case 'end':
      context.refuseInGate(offset, 'end');
      return context.builder.take(context.end);
  }
}
