// Reads and runs the program on stdin, with the options in its argument, and prints the cost.

import { text } from 'node:stream/consumers';
import { parseQasm, run, type RunOptions } from '#internal/index.js';

export type ProgramRequest = Omit<RunOptions, 'signal' | 'onProgress'>;

export interface ProgramCost {
  /** Reading, simulating and sampling, but not allocating, which includes the start of CUDA. */
  readonly ms: number;
  readonly passes: number;
  readonly peakBytes: number;
}

const program = await text(process.stdin);
const startedAt = performance.now();
const { stats, timings } = await run(
  parseQasm(program),
  JSON.parse(process.argv[2]) as ProgramRequest,
);
const cost: ProgramCost = {
  ms: performance.now() - startedAt - timings.allocateMs,
  passes: stats.passes,
  peakBytes: 1024 * process.resourceUsage().maxRSS,
};
console.log(JSON.stringify(cost));
