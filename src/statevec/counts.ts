import { LimitError } from '../errors.js';

/** JavaScript objects become too slow to use at 2^23 properties. */
export const MAX_OUTCOMES = 8_000_000;

/** Shots by key, added up over batches and histories. */
export class Counts {
  readonly #shotsByKey = new Map<string, number>();

  add(key: string, shots: number): void {
    this.#shotsByKey.set(key, (this.#shotsByKey.get(key) ?? 0) + shots);
    if (this.#shotsByKey.size > MAX_OUTCOMES) {
      throw new LimitError(
        `the shots have more different outcomes than the limit of ${MAX_OUTCOMES}.\n` +
          "  Ask for fewer shots, measure fewer qubits, or use StateVector's sampleIndices.",
      );
    }
  }

  /** Adds one shot for each index. */
  addIndices(indices: Float64Array, keyOf: (index: number) => string): void {
    const shotsByIndex = new Map<number, number>();
    for (const index of indices) shotsByIndex.set(index, (shotsByIndex.get(index) ?? 0) + 1);
    for (const [index, shots] of shotsByIndex) this.add(keyOf(index), shots);
  }

  toObject(): Record<string, number> {
    return Object.fromEntries([...this.#shotsByKey].sort(([a], [b]) => (a < b ? -1 : 1)));
  }
}
