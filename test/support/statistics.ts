/**
 * How many standard deviations `count` lies from its mean, for `shots` trials of the given
 * probability. It is the root of the likelihood-ratio statistic, which stays fair for rare events.
 */
export function sigmas(count: number, shots: number, probability: number): number {
  const term = (seen: number, mean: number) => (seen === 0 ? 0 : seen * Math.log(seen / mean));
  const surprise =
    term(count, shots * probability) + term(shots - count, shots * Math.max(1 - probability, 0));
  return Math.sqrt(2 * Math.max(surprise, 0));
}

/** How many shots would have to change their outcome to turn one set of counts into the other. */
export function shotsApart(a: Record<string, number>, b: Record<string, number>): number {
  const keys = [...new Set([...Object.keys(a), ...Object.keys(b)])];
  return keys.reduce((sum, key) => sum + Math.abs((a[key] ?? 0) - (b[key] ?? 0)), 0) / 2;
}

/** How often each index occurs. */
export function tally(indices: Iterable<number>): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const index of indices) counts[index] = (counts[index] ?? 0) + 1;
  return counts;
}
