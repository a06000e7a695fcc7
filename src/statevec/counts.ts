import { LimitError } from '../errors.js';

/** JavaScript objects become too slow to use at 2^23 properties. */
const MAX_OUTCOMES = 8_000_000;
/** Indices are tallied in an array, and not sorted, if it has at most this many places for each. */
const MOST_PLACES_PER_SHOT = 8;

/** So many keys are handled between two rests. */
const KEYS_AT_ONCE = 2 ** 14;

/** Lets the event loop turn, and rejects if the work is to stop. */
type Rest = () => Promise<void>;

/** Shots by key, added up over batches and histories. Keys that come in order are not sorted again. */
export class Counts {
  readonly #shotsByKey: Record<string, number> = {};
  readonly #keys: string[] = [];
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
    if (this.#keys.push(key) > MAX_OUTCOMES) {
      throw new LimitError(
        `the shots have more different outcomes than the limit of ${MAX_OUTCOMES}.\n` +
          "  Ask for fewer shots, measure fewer qubits, or use StateVector's sampleIndices.",
      );
    }
    this.#shotsByKey[key] = shots;
  }

  /** Nothing may be added afterwards. */
  async toObject(rest: Rest): Promise<Record<string, number>> {
    if (this.#isSorted) return this.#shotsByKey;
    const sorted: Record<string, number> = {};
    // One sort of millions of keys would take many seconds, so they are split about pivots first.
    const parts = [this.#keys];
    for (let keys = parts.pop(); keys; keys = parts.pop()) {
      if (keys.length <= KEYS_AT_ONCE) {
        for (const key of keys.sort()) sorted[key] = this.#shotsByKey[key];
        await rest();
        continue;
      }
      const step = Math.floor(keys.length / 3);
      const pivot = [keys[0], keys[step], keys[2 * step]].sort()[1];
      const [lower, upper]: string[][] = [[], []];
      for (let at = 0; at < keys.length; at++) {
        (keys[at] < pivot ? lower : upper).push(keys[at]);
        if (at % KEYS_AT_ONCE === 0) await rest();
      }
      parts.push(upper, lower);
    }
    return sorted;
  }
}

/** Visits each different index in rising order, with how often it occurs. It may sort `indices`. */
export async function forEachIndex(
  indices: Float64Array,
  visit: (index: number, shots: number) => void,
  rest: Rest,
): Promise<void> {
  const { different, shots } = tally(indices);
  for (let first = 0; first < different.length; first += KEYS_AT_ONCE) {
    const end = Math.min(first + KEYS_AT_ONCE, different.length);
    for (let at = first; at < end; at++) visit(different[at], shots[at]);
    await rest();
  }
}

function tally(indices: Float64Array): { different: number[]; shots: number[] } {
  const [different, shots]: number[][] = [[], []];
  let places = 0;
  for (let at = 0; at < indices.length; at++) places = Math.max(places, indices[at] + 1);
  if (places <= MOST_PLACES_PER_SHOT * indices.length) {
    const byIndex = new Uint32Array(places);
    for (let at = 0; at < indices.length; at++) byIndex[indices[at]]++;
    for (let index = 0; index < places; index++) {
      if (byIndex[index] === 0) continue;
      different.push(index);
      shots.push(byIndex[index]);
    }
    return { different, shots };
  }
  indices.sort();
  for (let first = 0, end = 1; first < indices.length; end++) {
    if (end < indices.length && indices[end] === indices[first]) continue;
    different.push(indices[first]);
    shots.push(end - first);
    first = end;
  }
  return { different, shots };
}
