import { median } from './statistics.js';

/** How often something is timed. peers/protocol.py follows the same rule. */
export interface Repeats {
  /** The fewest runs. */
  readonly runs: number;
  /** Runs go on until this many milliseconds have passed, which steadies the median of short ones. */
  readonly minTime: number;
}

export interface Timing {
  /** The median. */
  readonly ms: number;
  readonly firstMs: number;
  readonly runs: number;
}

export async function timeOnce(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** Collects the results of as many calls as `repeats` asks for. */
export async function repeat<Result>(
  { runs, minTime }: Repeats,
  run: () => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const endsAt = performance.now() + minTime;
  while (results.length < runs || performance.now() < endsAt) results.push(await run());
  return results;
}

export function timingOf(times: readonly number[]): Timing {
  return { ms: median(times), firstMs: times[0], runs: times.length };
}
