// What the planner hands to the devices.

import type { TileProgram } from './bind/tile-program.js';
import type { Exchange } from './exchange/transfers.js';
import type { ClearStep, SwapStep, WideStep } from './schedule/steps.js';

/** One trip of some shards through memory. */
export type Pass = (TilePass | WideStep | ClearStep) & {
  /** How many amplitudes it reads and writes, in all its shards. */
  readonly read: number;
  readonly written: number;
  /** An estimate of the share of the plan's work that is done once this is. */
  readonly progress: number;
};

export interface TilePass {
  readonly kind: 'pass';
  readonly shards: readonly number[];
  /** It is good until the next pass is taken. */
  readonly program: TileProgram;
}

/** An exchange, which may be empty, and the passes up to the next. */
export interface Stage {
  readonly swap?: SwapStep;
  /** The transfers that carry out the swap. */
  readonly exchange: Exchange;
  /** Each is planned as it is taken, while the devices run the last. Take all before the next stage. */
  readonly passes: Iterable<Pass>;
}
