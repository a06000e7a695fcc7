// `ctrl`, `negctrl`, `inv` and `pow`. They apply from the gate outwards.

import { constant, type Expression } from '../../circuit/classical/expression.js';
import { inverseOf } from '../../circuit/computed-gate.js';
import type { Gate } from '../../circuit/gates.js';
import type { AnyGate } from '../../circuit/instruction.js';
import { plural } from '../../wording.js';
import { principalPower, supportOf } from '../gates/matrix-power.js';
import { MAX_ROOT_QUBITS } from '../limits.js';
import type { Modifier } from '../syntax/tree.js';
import type { Context } from './context.js';
import { convert, warnOfTruncation } from './values/casts.js';
import { compute, frozen, notKnown } from './values/compute.js';
import { evaluate, evaluateInteger } from './values/expressions.js';
import { BOOL, FLOAT, INT, constantOf, integer, isIntegral, stored } from './values/value.js';
import type { Value } from './values/value.js';

/** A whole power with more gates than this becomes one matrix, if that has few qubits. */
const MAX_REPEATED_GATES = 64;
const MAX_FUSED_QUBITS = 2;
/** The powers with more gates than this become one matrix whenever they can. */
const MAX_REPEATED_WIDE_GATES = 100_000;

export type Applied =
  | { readonly kind: 'controls'; readonly count: number; readonly value: 0 | 1 }
  | { readonly kind: 'power'; readonly exponent: Value; readonly offset: number };

const NONE: readonly Applied[] = [];

export function evaluateModifiers(
  context: Context,
  modifiers: readonly Modifier[],
): readonly Applied[] {
  if (modifiers.length === 0) return NONE;
  return modifiers.map(({ kind, operand, offset }): Applied => {
    if (kind === 'ctrl' || kind === 'negctrl') {
      const count = operand ? Number(evaluateInteger(context, operand, 'a number of controls')) : 1;
      if (count < 1)
        throw context.sources.error(offset, `${kind} needs at least 1 control, not ${count}`);
      return { kind: 'controls', count, value: kind === 'ctrl' ? 1 : 0 };
    }
    const value = operand ? evaluate(context, operand) : integer(-1);
    warnOfTruncation(context, value);
    const exponent = isIntegral(value.type) ? value : convert(context, value, FLOAT, offset);
    return { kind: 'power', exponent: frozen(context, exponent), offset };
  });
}

export function countControls(modifiers: readonly Applied[]): number {
  return modifiers.reduce((sum, each) => sum + (each.kind === 'controls' ? each.count : 0), 0);
}

/** Adds the gates that `expand` makes on the qubits after the controls, modified. */
export function withModifiers(
  context: Context,
  modifiers: readonly Applied[],
  qubits: readonly number[],
  expand: (qubits: readonly number[]) => void,
): void {
  const { budget, collected } = context;
  let end = countControls(modifiers);
  let gates: AnyGate[] = (context.collected = []);
  budget.descend();
  expand(qubits.slice(end));
  budget.ascend();
  context.collected = collected;
  budget.instructions -= totalWeight(gates);

  // A whole power commutes with controls and other whole powers, so shots can take it last.
  let repeats: { exponent: Value; offset: number } | undefined;
  for (const modifier of modifiers.toReversed()) {
    budget.step(1 + totalWeight(gates));
    if (modifier.kind === 'controls') {
      const { count, value } = modifier;
      const added = context.factory.controls(
        Array<0 | 1>(count).fill(value),
        qubits.slice(end - count, end),
      );
      end -= count;
      budget.expect(totalWeight(gates) + gates.length * (1 + (count >> 2)), 0);
      gates = gates.map((gate) => ({
        ...gate,
        controls: gate.controls.length === 0 ? added : added.concat(gate.controls),
      }));
      continue;
    }
    const { exponent, offset } = modifier;
    const known = constantOf(exponent);
    if (known === undefined && isIntegral(exponent.type)) {
      const product = repeats
        ? compute(context, INT, '*', [repeats.exponent, exponent], offset)
        : exponent;
      repeats = { exponent: product, offset };
    } else if (known === undefined || (repeats && !Number.isInteger(Number(known)))) {
      const expressions = [exponent.expression, (repeats ?? modifier).exponent.expression];
      throw notKnown(context, expressions, offset, 'a power that may be a fraction');
    } else if (Math.abs(Number(known)) <= Number.MAX_SAFE_INTEGER) {
      gates = power(context, gates, Number(known), offset);
    } else {
      return context.fault(
        offset,
        `a power must be a number below 2^53, and this is ${Number(known)}`,
      );
    }
  }
  if (repeats) repeatInShots(context, gates, repeats.exponent, repeats.offset);
  else for (const gate of gates) addGate(context, gate);
}

function totalWeight(gates: readonly AnyGate[]): number {
  return gates.reduce((sum, gate) => sum + weightOf(gate), 0);
}

function inverse(gates: readonly AnyGate[]): AnyGate[] {
  return gates.toReversed().map(inverseOf);
}

function power(context: Context, gates: AnyGate[], exponent: number, offset: number): AnyGate[] {
  if (gates.length === 0 || exponent === 0) return [];
  const isWhole = Number.isInteger(exponent);
  const times = Math.abs(exponent);
  const [first] = gates;
  // Every base gate with angles but `u` is a rotation by its first.
  if (
    isWhole &&
    gates.length === 1 &&
    first.kind === 'gate' &&
    first.name !== 'u' &&
    !first.matrix &&
    first.params.length > 0
  ) {
    const angle = first.params[0] * exponent;
    if (Number.isFinite(angle)) return [{ ...first, params: first.params.with(0, angle) }];
  }

  const count = times * gates.length;
  if (!isWhole || (times > 1 && count > MAX_REPEATED_GATES)) {
    const fused = asOneMatrix(context, gates, exponent, count, offset);
    if (fused) return [fused];
  }
  context.budget.expect(times * totalWeight(gates), count);
  const once = exponent < 0 ? inverse(gates) : gates;
  return Array.from({ length: count }, (_, index) => once[index % once.length]);
}

/** The power as one gate, or nothing if it is whole and better repeated. */
function asOneMatrix(
  context: Context,
  gates: readonly AnyGate[],
  exponent: number,
  count: number,
  offset: number,
): Gate | undefined {
  const isWhole = Number.isInteger(exponent);
  if (!gates.every((gate) => gate.kind === 'gate')) {
    if (isWhole) return undefined;
    const angles = gates.flatMap((gate): readonly Expression[] =>
      gate.kind === 'gate' ? [] : gate.params,
    );
    throw notKnown(context, angles, offset, 'the angles under a fractional power');
  }
  const support = supportOf(gates);
  const qubits = support.targets.length;
  const mostQubits =
    isWhole && count <= MAX_REPEATED_WIDE_GATES ? MAX_FUSED_QUBITS : MAX_ROOT_QUBITS;
  if (qubits > mostQubits) {
    if (isWhole) return undefined;
    throw context.sources.limitError(
      offset,
      `this fractional power is of a gate on ${qubits} qubits; the limit is ${plural(MAX_ROOT_QUBITS, 'qubit')}`,
    );
  }
  const products = gates.reduce(
    (sum, { targets }) => sum + 10 + 2 ** (2 * qubits + targets.length - 5),
    0,
  );
  context.budget.step(50 + products + 8 ** qubits);
  return principalPower(gates, support, exponent);
}

/** A loop that runs the gates, or their inverse, as often as a shot's exponent says. */
function repeatInShots(
  context: Context,
  gates: readonly AnyGate[],
  exponent: Value,
  offset: number,
): void {
  const { builder } = context;
  context.refuseInGate(offset, 'a power that is not known');
  const target = builder.newVariable();
  const left = stored(INT, target);
  builder.add({ kind: 'assign', target, value: exponent.expression });
  for (const [test, change, turn] of [
    ['>', '-', gates],
    ['<', '+', inverse(gates)],
  ] as const) {
    builder.loop(
      context.sources.site(offset),
      () => compute(context, BOOL, test, [left, integer(0)], offset).expression,
      () => {
        for (const gate of turn) addGate(context, gate);
        const operands = [target, constant(1n)];
        builder.add({
          kind: 'assign',
          target,
          value: { kind: 'operation', operator: change, operands },
        });
      },
    );
  }
}

/** The memory that a gate takes, in plain gates. */
export function weightOf(gate: AnyGate): number {
  const { controls, targets } = gate;
  const lists = controls.length > 1 || targets.length > 1 ? 1 + (controls.length >> 2) : 0;
  if (gate.kind === 'computed-gate') return 4 + lists;
  return (
    (gate.params.length > 0 ? 1.5 : 1) + lists + (gate.matrix ? 3 + (gate.matrix.length >> 4) : 0)
  );
}

/** Hands a gate to the modifier that waits for it, or else to the circuit. */
export function addGate(context: Context, gate: AnyGate): void {
  const { collected } = context;
  if (collected === undefined) return context.builder.add(gate, weightOf(gate));
  context.budget.keep(weightOf(gate));
  collected.push(gate);
}
