// A duration has two parts, as a complex number has: nanoseconds, and dt.

import type { Context } from '../context.js';
import { compute } from './compute.js';
import { BOOL, FLOAT, known, retyped, type Value } from './value.js';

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
