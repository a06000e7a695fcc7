import type { KeyOfOutcome } from '../circuit/keys.js';

/** Turns shots by index into shots by key, adding up the indices that share one. */
export function countsByKey(
  shotsByIndex: ReadonlyMap<number, number>,
  keyOf: KeyOfOutcome,
): Record<string, number> {
  const counts = new Map<string, number>();
  for (const [index, shots] of shotsByIndex) {
    const key = keyOf(bitsOf(index));
    counts.set(key, (counts.get(key) ?? 0) + shots);
  }
  return Object.fromEntries([...counts].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The bits of an index, read in halves because JavaScript's bit operators stop at 32. */
export function bitsOf(index: number): (qubit: number) => 0 | 1 {
  const [low, high] = [index % 2 ** 32, Math.floor(index / 2 ** 32)];
  return (qubit) => ((qubit < 32 ? low >>> qubit : high >>> (qubit - 32)) & 1 ? 1 : 0);
}
