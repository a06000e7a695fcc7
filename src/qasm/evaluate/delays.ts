// Durations and delays. A duration has two parts, as a complex number has: nanoseconds, and dt.

import { constant, operation, type Expression } from '../../circuit/expression.js';
import { termsOf, type Expression as Syntax } from '../syntax/tree.js';
import { compute } from './compute.js';
import type { Context } from './context.js';
import { evaluate } from './expressions.js';
import { CONSTANTS } from './functions.js';
import { forEachChoice, resolveQubits } from './references.js';
import { BOOL, FLOAT, known, retyped, type Value } from './value.js';

/** The memory that a delay takes, in plain gates. */
const DELAY_WEIGHT = 3;
const ZERO = known(FLOAT, 0);
const UNKNOWN = known(FLOAT, NaN);

export function durationOf(nanoseconds: Value, dt: Value = ZERO): Value {
  return { ...retyped({ kind: 'duration' }, nanoseconds), imaginary: dt };
}

export function partsOfDuration(duration: Value): [nanoseconds: Value, dt: Value] {
  return [retyped(FLOAT, duration), duration.imaginary ?? ZERO];
}

/** A duration in nanoseconds, which is NaN if it has a part in dt. */
export function inNanoseconds(context: Context, duration: Value, offset: number): Value {
  const [nanoseconds, dt] = partsOfDuration(duration);
  const hasDt = compute(context, BOOL, '!', [compute(context, BOOL, '!', [dt], offset)], offset);
  return compute(context, FLOAT, 'select', [hasDt, nanoseconds, UNKNOWN], offset);
}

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
  { seconds = ZERO.expression, dt = ZERO.expression }: { seconds?: Expression; dt?: Expression },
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
  return value?.type.kind === 'duration' ? value : durationOf(UNKNOWN);
}
