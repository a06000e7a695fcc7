// Finds the light cones of qubits, so that a gradient can remove those qubits from the state early.
//
// Once all of a qubit's gates are undone, it is 0 in the circuit's own state. Only the part of the
// second state in which it is 0 counts from then on, so the qubit can go back to sleep and each later
// pass is half as long. In a shallow circuit, few gates must be undone for that.

import { and, bit, count, members, or, type Mask } from '../../plan/bits.js';
import { touchedBy, type Item } from './generators.js';

/** Qubits removed from the state together. Three cut each later pass to an eighth. */
const TOGETHER = 3;
/** A cone adds waits for the devices, which only pay if it has at most this share of the gates left. */
const MAX_SHARE = 0.5;

/** Items to be undone together, and the qubits that no earlier item touches. */
export interface LightCone {
  readonly items: readonly Item[];
  readonly finished: Mask;
}

/** Splits a circuit into cones, the last first. A state of fewer than `leastQubits` is not shrunk. */
export function* lightCones(
  items: readonly Item[],
  ancilla: number,
  leastQubits: number,
): Generator<LightCone> {
  let left = items;
  for (;;) {
    const masks = left.map((item) => touchedBy(item, ancilla));
    const live = masks.reduce(or, 0);
    if (count(live) < leastQubits) break;
    const finished = members(live)
      .map((qubit) => ({ qubit, size: coneOf(bit(qubit), masks).filter(Boolean).length }))
      .sort((a, b) => a.size - b.size)
      .slice(0, TOGETHER)
      .reduce((mask, { qubit }) => mask + bit(qubit), 0);
    const isInside = coneOf(finished, masks);
    const inside = left.filter((_, at) => isInside[at]);
    const outside = left.filter((_, at) => !isInside[at]);
    if (inside.length > MAX_SHARE * left.length) break;
    if (!outside.some(({ kind }) => kind === 'probe')) break;
    yield { items: inside, finished };
    left = outside;
  }
  yield { items: left, finished: 0 };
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
