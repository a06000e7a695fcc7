// Calls of gates: broadcasting, and expansion into base gates.

import { badAngle } from '../../circuit/computed-gate.js';
import { plural } from '../../wording.js';
import type { Definition, OwnGate } from '../gates/definition.js';
import { findRepeat } from '../repeats.js';
import { explainComma } from '../syntax/hints.js';
import { nameOf, type GateCall } from '../syntax/tree.js';
import { recordCall } from './call-records.js';
import type { Context } from './context.js';
import { addDelay } from './delays.js';
import { addGate, countControls, evaluateModifiers, withModifiers } from './modifiers.js';
import { Scope, type Qubits } from './scope.js';
import { callSubroutine } from './subroutines.js';
import { convert } from './values/casts.js';
import { evaluateAll } from './values/expressions.js';
import { resolveQubits } from './values/references.js';
import { forEachChoice } from './values/storage.js';
import { FLOAT, constantOf, type Value } from './values/value.js';

export function runCall(context: Context, call: GateCall): void {
  const { name, offset, operands } = call;
  const callee = context.frame.gate?.callees.get(name);
  const subroutine = callee ? undefined : context.subroutines.get(name);
  if (subroutine && operands.length === 0 && call.modifiers.length === 0) {
    callSubroutine(context, subroutine, call.angles, offset);
    return;
  }
  const references = operands.map((operand) => resolveQubits(context, operand));
  if (!callee && isNop(context, call)) return;
  const definition = callee ?? findGate(context, call);
  const modifiers = evaluateModifiers(context, call.modifiers);
  const controls = countControls(modifiers);
  checkCall(context, call, definition, controls);
  if (definition.kind === 'defined' && !context.frame.gate) warnOfOrder(context, call, definition);
  if (definition.qubits === 0) references.length = controls;
  const angles = evaluateAll(context, call.angles).map((angle, position) =>
    convert(context, angle, FLOAT, call.angles[position].offset),
  );
  const origin = context.frame.origin ?? call;
  for (const angle of angles) {
    const value = Number(constantOf(angle) ?? 0);
    if (Number.isFinite(value)) continue;
    return context.fault(origin.offset, badAngle(nameWithin(definition, origin), value));
  }

  forEachChoice(context, references, (chosen) => {
    const turns = broadcastSize(context, call, chosen);
    const { instructions, steps } = definition.cost;
    context.budget.expect(modifiers.length === 0 ? turns * instructions : 0, turns * steps);
    if (turns > 1) context.budget.step(turns * chosen.length);
    for (let turn = 0; turn < turns; turn++) {
      const qubits = chosen.map((operand) => operand.qubits[operand.isSingle ? 0 : turn]);
      const repeat = findRepeat(qubits);
      if (repeat !== undefined) {
        const qubit = context.registers.describeQubit(qubits[repeat]);
        const problem = `${qubit} is given to ${name} twice; its qubits must differ`;
        return context.fault(operands[repeat].offset, problem);
      }
      if (modifiers.length === 0)
        recordCall(context, definition, qubits, () =>
          expand(context, definition, angles, qubits, origin),
        );
      else
        withModifiers(context, modifiers, qubits, (own) =>
          expand(context, definition, angles, own, origin),
        );
    }
  });
}

/** `nop` came with version 3.1, so a program may have a gate of that name. */
export function isNop(context: Context, { name }: GateCall): boolean {
  return name === 'nop' && context.version === 3 && !context.gates.find(name);
}

export function findGate(context: Context, { name, offset, operands }: GateCall): Definition {
  const definition = context.gates.find(name);
  if (definition) return definition;
  let problem = `gate ${name} is not defined; ${context.gates.remedyFor(name)}`;
  if (context.subroutines.has(name)) {
    problem = `${name} is a subroutine, not a gate; call it outside any gate, with its qubits in the brackets: ${name}(...)`;
  } else if (operands.length === 0) {
    problem = problem.replace('gate', 'gate or subroutine');
  }
  throw context.sources.error(offset, problem);
}

/** Checks the numbers of angles and qubits. `gphase` may name qubits, which it does not need. */
export function checkCall(
  context: Context,
  call: GateCall,
  definition: Definition,
  controls: number,
): void {
  const { name, offset, angles, operands } = call;
  const { sources } = context;
  const mayOmit = angles.length === 0 && definition.kind === 'defined' && !definition.usesAngles;
  if (angles.length !== definition.angles && !mayOmit) {
    const commas = angles.length > definition.angles ? angles.slice(1, 20) : [];
    const hint = commas.map((angle) => explainComma(sources.site(angle.offset - 1))).find(Boolean);
    const problem = `${name} takes ${plural(definition.angles, 'angle')} and is given ${angles.length}`;
    throw sources.error(offset, hint ? `${problem}; ${hint}` : problem);
  }
  const wanted = controls + definition.qubits;
  if (operands.length === wanted || (definition.qubits === 0 && operands.length > wanted)) return;
  const subject = controls > 0 ? `${name} with ${plural(controls, 'control')}` : name;
  throw sources.error(
    offset,
    `${subject} takes ${plural(wanted, 'qubit')} and is given ${operands.length}`,
  );
}

/** Qiskit's export of some circuits passes inputs in another order than their gate names them. */
function warnOfOrder(context: Context, { name, angles }: GateCall, gate: OwnGate): void {
  if (angles.length < 2 || context.inputs.size === 0) return;
  const names = gate.declaration.parameters.map(({ text }) => text);
  const given = angles.map((angle) => (angle.kind === 'name' ? angle.name : ''));
  const [named, passed] = [new Set(names), new Set(given)];
  const at = given.findIndex(
    (input, place) =>
      input !== names[place] &&
      context.inputs.has(input) &&
      named.has(input) &&
      passed.has(names[place]),
  );
  if (at < 0) return;
  context.sources.warn(
    angles[at].offset,
    `the input ${given[at]} is passed as the angle ${names[at]} of ${name}, which also has one ` +
      `named ${given[at]}; angles go by position. If Qiskit wrote this, decompose the circuit first`,
  );
}

/** How many times a call is made: the common size of the registers in it, or once. */
function broadcastSize(
  context: Context,
  { operands }: GateCall,
  chosen: readonly Qubits[],
): number {
  const leader = chosen.findIndex(({ isSingle }) => !isSingle);
  if (leader < 0) return 1;
  const size = chosen[leader].qubits.length;
  const other = chosen.findIndex(({ isSingle, qubits }) => !isSingle && qubits.length !== size);
  if (other < 0) return size;
  throw context.sources.error(
    operands[other].offset,
    `${nameOf(operands[other])} has ${plural(chosen[other].qubits.length, 'qubit')} and ` +
      `${nameOf(operands[leader])} has ${size}; use registers of one size, or index them`,
  );
}

/** Errors point at `origin`, the outermost call, whose arguments caused them. */
function expand(
  context: Context,
  definition: Definition,
  angles: readonly Value[],
  qubits: readonly number[],
  origin: GateCall,
): void {
  switch (definition.kind) {
    case 'built-in': {
      const expressions = angles.map(({ expression }) => expression);
      const site = () => context.sources.site(origin.offset);
      for (const part of definition.parts) {
        addGate(context, context.factory.make(part, expressions, qubits, site));
      }
      return;
    }
    case 'defined': {
      const { frame } = context;
      const { parameters, qubits: names } = definition.declaration;
      context.frame = { scope: new Scope(context.globals), gate: definition, origin };
      context.budget.step(parameters.length + names.length);
      angles.forEach((value, at) => context.declare(parameters[at], { kind: 'constant', value }));
      names.forEach((name, at) => {
        context.declare(name, { kind: 'qubits', qubits: [qubits[at]], isSingle: true });
      });
      context.recursion.runStatements(context, definition.body);
      context.frame = frame;
      return;
    }
    case 'delay':
      return addDelay(context, qubits, { [definition.unit]: angles[0].expression }, origin.offset);
    case 'opaque':
      throw context.sources.error(
        origin.offset,
        `${nameWithin(definition, origin)} is opaque, so it has no matrix to simulate; ` +
          'give it a gate definition',
      );
  }
}

function nameWithin({ name }: Definition, origin: GateCall): string {
  return name === origin.name ? name : `${name} (used by ${origin.name})`;
}
