import { LimitError } from '../errors.js';

/** JavaScript objects become too slow to use at 2^23 properties. */
export const MAX_OUTCOMES = 8_000_000;
/** Indices are tallied in an array, and not sorted, if it has at most this many places for each. */
const MOST_PLACES_PER_SHOT = 8;

/** Shots by key, added up over batches and histories. Keys that come in order are not sorted again. */
export class Counts {
  readonly #shotsByKey: Record<string, number> = {};
  #outcomes = 0;
  #greatest: string | undefined;
  #isSorted = true;

  add(key: string, shots: number): void {
    if (this.#greatest === undefined || key > this.#greatest) {
      this.#greatest = key;
    } else if (key in this.#shotsByKey) {
      this.#shotsByKey[key] += shots;
      return;
    } else {
      this.#isSorted = false;
    }
    if (++this.#outcomes > MAX_OUTCOMES) {
      throw new LimitError(
        `the shots have more different outcomes than the limit of ${MAX_OUTCOMES}.\n` +
          "  Ask for fewer shots, measure fewer qubits, or use StateVector's sampleIndices.",
      );
    }
    this.#shotsByKey[key] = shots;
  }

  /** Adds one shot for each index. */
  addIndices(indices: Float64Array, keyOf: (index: number) => string): void {
    forEachIndex(indices, (index, shots) => this.add(keyOf(index), shots));
  }

  /** Nothing may be added afterwards. */
  toObject(): Record<string, number> {
    if (this.#isSorted) return this.#shotsByKey;
    const sorted: Record<string, number> = {};
    for (const key of Object.keys(this.#shotsByKey).sort()) sorted[key] = this.#shotsByKey[key];
    return sorted;
  }
}

/** Visits each different index in rising order, with how often it occurs. It may sort `indices`. */
export function forEachIndex(
  indices: Float64Array,
  visit: (index: number, shots: number) => void,
): void {
  let places = 0;
  for (let at = 0; at < indices.length; at++) places = Math.max(places, indices[at] + 1);
  if (places <= MOST_PLACES_PER_SHOT * indices.length) {
    const tally = new Uint32Array(places);
    for (let at = 0; at < indices.length; at++) tally[indices[at]]++;
    for (let index = 0; index < places; index++) if (tally[index] > 0) visit(index, tally[index]);
    return;
  }
  indices.sort();
  for (let first = 0, end = 1; first < indices.length; end++) {
    if (end < indices.length && indices[end] === indices[first]) continue;
    visit(indices[first], end - first);
    first = end;
  }
}
