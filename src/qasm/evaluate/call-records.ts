// Keeps the names under which gates were called, for noise models to find.

import { constant } from '../../circuit/classical/expression.js';
import type { Definition } from '../gates/definition.js';
import type { Context } from './context.js';

/** The memory that the record of a defined gate's call takes, in plain gates. */
const RECORD_WEIGHT = 2;
const ZERO = constant(0);

/** Notes a call on the last of the gates that `expand` adds. Those under a modifier have none. */
export function recordCall(
  context: Context,
  definition: Definition,
  qubits: readonly number[],
  expand: () => void,
): void {
  const { instructions } = context.builder;
  const start = instructions.length;
  expand();
  if (context.collected !== undefined || speaksForItself(definition)) return;
  const { name, kind } = definition;
  // A noise model may name a gate with an empty body, so its call leaves a delay on no qubits.
  const isOutermost = context.frame.origin === undefined;
  if (instructions.length === start && kind === 'defined' && isOutermost) {
    context.builder.add({ kind: 'delay', qubits: [], seconds: ZERO, dt: ZERO });
  }
  const gates = instructions.length - start;
  const last = instructions.at(-1);
  if (
    gates === 0 ||
    !last ||
    !('targets' in last || last.kind === 'reset' || last.kind === 'delay')
  )
    return;
  if (kind === 'defined') context.budget.keep(RECORD_WEIGHT);
  const call =
    kind === 'defined'
      ? { name, qubits, gates, isDefined: true, inner: last.call }
      : context.factory.call(name, qubits, gates);
  Object.assign(last, { call });
}

/** Whether it is a delay, or one base gate with a `c` in its name for each control. */
function speaksForItself(definition: Definition): boolean {
  if (definition.kind === 'delay') return true;
  if (definition.kind !== 'built-in' || definition.parts.length !== 1) return false;
  const [{ base, controls }] = definition.parts;
  return definition.name === 'c'.repeat(controls.length) + base;
}
