// Keeps the names under which gates were called, for noise models to find.

import type { Definition } from '../gates/definition.js';
import type { Context } from './context.js';

/** The memory that the record of a defined gate's call takes, in plain gates. */
const RECORD_WEIGHT = 2;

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
  const gates = instructions.length - start;
  if (gates === 0 || context.collected !== undefined || speaksForItself(definition)) return;
  const last = instructions[instructions.length - 1];
  if (!('targets' in last)) return;
  const { name, kind } = definition;
  if (kind === 'defined') context.budget.keep(RECORD_WEIGHT);
  const call =
    kind === 'defined'
      ? { name, qubits, gates, isDefined: true, inner: last.call }
      : context.factory.call(name, qubits, gates);
  Object.assign(last, { call });
}

/** Whether it is one base gate, with a `c` in its name for each control. */
function speaksForItself(definition: Definition): boolean {
  if (definition.kind !== 'built-in' || definition.parts.length !== 1) return false;
  const [{ base, controls }] = definition.parts;
  return definition.name === 'c'.repeat(controls.length) + base;
}
