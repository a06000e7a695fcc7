// What the planner hands to the devices.

import type { TileProgram } from './bind/tile-program.js';
import type { Mask } from './bits.js';
import type { ClearStep, SwapStep, WideStep } from './schedule/steps.js';

/** One trip of some shards through memory. */
export type Pass = (TilePass | WideStep | ClearStep) & {
  /** How many amplitudes it reads and writes, in all its shards. */
  readonly read: number;
  readonly written: number;
  /** Its arithmetic, in the units of `Costs`. */
  readonly work: number;
  /** An estimate of the share of the plan's work that is done once this is. */
  readonly progress: number;
};

export interface TilePass {
  readonly kind: 'pass';
  readonly shards: readonly number[];
  /** The local address bits that number its tiles. */
  readonly outer: Mask;
  /** It is good until the next pass is taken. */
  readonly program: TileProgram;
}

/** An exchange, if there is one, and the passes up to the next. */
export interface Stage {
  readonly swap?: SwapStep;
  /** Each is planned as it is taken, while the devices run the last. Take all before the next stage. */
  readonly passes: Iterable<Pass>;
}
