import type { Histogram } from './counts.js';
import { uniforms } from './random.js';

/** The most shots whose keys are listed one by one. */
export const MAX_MEMORY_SHOTS = 10_000_000;
/** Random numbers are drawn this many at a time, from lots that nothing else uses. */
const [AT_ONCE, FIRST_LOT] = [2 ** 16, 2 ** 41];

/** Each shot's key. Shots are independent, so every order of their counts is as likely as any other. */
export function shuffledKeys(counts: Histogram, shots: number, seed: number): string[] {
  const order = new Uint32Array(shots);
  for (let at = 0, first = 0; at < counts.size; at++)
    order.fill(at, first, (first += counts.shotsAt(at)));
  for (let first = 0; first < shots; first += AT_ONCE) {
    uniforms(seed, FIRST_LOT + first, Math.min(AT_ONCE, shots - first)).forEach((share, offset) => {
      const other = Math.floor(share * (first + offset + 1));
      const own = order[first + offset];
      order[first + offset] = order[other];
      order[other] = own;
    });
  }
  const keys = Array.from({ length: counts.size }, (_, at) => counts.keyAt(at));
  const memory = new Array<string>(shots);
  for (let at = 0; at < shots; at++) memory[at] = keys[order[at]];
  return memory;
}
