// Finds qubits that a gradient can be done with early.
//
// Once all of a qubit's gates are undone, it is 0 in the circuit's own state. Only the part of the
// second state in which it is 0 counts from then on, so the qubit can go back to sleep and each later
// pass is half as long. In a shallow circuit, few gates must be undone for that.

import { and, bit, count, members, or, type Mask } from './bits.js';
import { touchedBy, type Item } from './generators.js';

/** So many at once leave an eighth of the work, and little enough to undo for one pass a stop. */
const TOGETHER = 3;
/** A cone adds stops, which only pay if it has at most this share of what is left. */
const LARGEST_SHARE = 0.5;

/** Items to be undone together, and the qubits that no earlier item touches. */
export interface Cone {
  readonly items: readonly Item[];
  readonly retiring: Mask;
}

/** Splits a circuit into cones, the last first. A state of fewer than `leastQubits` is not shrunk. */
export function* conesOf(
  items: readonly Item[],
  spare: number,
  leastQubits: number,
): Generator<Cone> {
  let left = items;
  for (;;) {
    const masks = left.map((item) => touchedBy(item, spare));
    const live = masks.reduce(or, 0);
    if (count(live) < leastQubits) break;
    const retiring = members(live)
      .map((qubit) => ({ qubit, size: coneOf(bit(qubit), masks).filter(Boolean).length }))
      .sort((a, b) => a.size - b.size)
      .slice(0, TOGETHER)
      .reduce((mask, { qubit }) => mask + bit(qubit), 0);
    const isInside = coneOf(retiring, masks);
    const inside = left.filter((_, at) => isInside[at]);
    const outside = left.filter((_, at) => !isInside[at]);
    if (inside.length > LARGEST_SHARE * left.length) break;
    if (!outside.some(({ kind }) => kind === 'probe')) break;
    yield { items: inside, retiring };
    left = outside;
  }
  yield { items: left, retiring: 0 };
}

/** For each item, whether it is on `qubits` or must follow one that is. */
function coneOf(qubits: Mask, masks: readonly Mask[]): boolean[] {
  let reached = qubits;
  return masks.map((mask) => {
    if (and(mask, reached) === 0) return false;
    reached = or(reached, mask);
    return true;
  });
}
