// Delays.

import { constant, operation, type Expression } from '../../circuit/classical/expression.js';
import { termsOf, type Syntax } from '../syntax/tree.js';
import type { Context } from './context.js';
import { durationOf, partsOfDuration } from './values/durations.js';
import { evaluate } from './values/expressions.js';
import { CONSTANTS } from './values/functions.js';
import { resolveQubits } from './values/references.js';
import { forEachChoice } from './values/storage.js';
import { FLOAT, known, type Value } from './values/value.js';

/** The memory that a delay takes, in plain gates. */
const DELAY_WEIGHT = 3;

/** `delay[duration] operands;`, which without operands is on all the qubits so far. */
export function runDelay(context: Context, duration: Syntax, operands: readonly Syntax[]): void {
  const [nanoseconds, dt] = partsOfDuration(lengthOf(context, duration));
  const seconds = operation('/', [nanoseconds.expression, constant(1e9)]);
  const references = operands.map((operand) => resolveQubits(context, operand));
  forEachChoice(context, references, (chosen) => {
    const qubits =
      chosen.length > 0
        ? [...new Set(chosen.flatMap((each) => each.qubits))]
        : Array.from({ length: context.registers.qubits }, (_, qubit) => qubit);
    addDelay(context, qubits, { seconds, dt: dt.expression }, duration.offset);
  });
}

export function addDelay(
  context: Context,
  qubits: readonly number[],
  { seconds = constant(0), dt = constant(0) }: { seconds?: Expression; dt?: Expression },
  offset: number,
): void {
  if (context.collected) {
    return context.sources.warn(offset, 'a delay under a modifier is left out, with its noise');
  }
  const delay = { kind: 'delay', qubits, seconds, dt, site: context.sources.site(offset) } as const;
  context.builder.add(delay, DELAY_WEIGHT + (qubits.length >> 3));
}

/**
 * Only noise needs the length, so one that cannot be read is unknown and no error. Qiskit runs a
 * parameter and its unit together, as in `delay[tdt]`.
 */
function lengthOf(context: Context, duration: Syntax): Value {
  const isReadable = termsOf(duration).every(
    (term) =>
      term.kind !== 'name' || context.frame.scope.find(term.name) || CONSTANTS.has(term.name),
  );
  const value = isReadable ? evaluate(context, duration) : undefined;
  return value?.type.kind === 'duration' ? value : durationOf(known(FLOAT, NaN));
}
