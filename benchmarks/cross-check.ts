import type { Precision } from '#internal/placement/precision.js';

/** The largest error allowed, as a share of the largest amplitude compared. */
const TOLERANCE: Readonly<Record<Precision, number>> = { f32: 1e-3, f64: 1e-9 };

/**
 * Compares amplitudes given as re, im, re, im, ..., global phase included. Returns a description
 * of the first that differs, if any does.
 */
export function findMismatch(
  indices: readonly number[],
  ours: readonly number[],
  theirs: readonly number[],
  precision: Precision,
): string | undefined {
  const allowed = TOLERANCE[precision] * Math.max(...ours.map(Math.abs));
  for (const [position, index] of indices.entries()) {
    const [our, their] = [ours, theirs].map((all) => all.slice(2 * position, 2 * position + 2));
    if (Math.hypot(our[0] - their[0], our[1] - their[1]) <= allowed) continue;
    return `amplitude ${index} is (${our.join(', ')}) here and (${their.join(', ')}) there`;
  }
  return undefined;
}
