// Readout errors that no later step depends on. They are drawn on the finished keys, so they cost
// no simulation.

import type { KeyReading } from '../circuit/shot-memory.js';
import type { Counts } from '../statevec/counts.js';
import { Draws, type HistoryKey } from '../statevec/history.js';

const ONE = '1'.charCodeAt(0);

/** Counts `shots` that have one true key under the keys that they are read as. */
export function misread(
  trueKey: string,
  shots: number,
  readings: readonly KeyReading[],
  random: HistoryKey,
  counts: Counts,
): void {
  const draws = new Draws(random, 0);
  const groups = [{ key: trueKey, shots, next: 0 }];
  for (let group = groups.pop(); group; group = groups.pop()) {
    let left = group.shots;
    for (let at = group.next; at < readings.length && left > 0; at++) {
      const { positions, zeroToOne, oneToZero } = readings[at];
      const isOne = trueKey.charCodeAt(positions[0]) === ONE;
      const wrong = draws.successes(left, isOne ? oneToZero : zeroToOne);
      if (wrong === 0) continue;
      left -= wrong;
      const key = Buffer.from(group.key, 'latin1');
      for (const position of positions) key[position] ^= 1;
      groups.push({ key: key.toString('latin1'), shots: wrong, next: at + 1 });
    }
    if (left > 0) counts.add(group.key, left);
  }
}
