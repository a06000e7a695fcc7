// A plan is a sequence of steps. They hold its structure, and refer to operations for its numbers.

import type { Mask } from '../bits.js';
import type { Layout } from '../layout.js';
import type { Operation } from '../operation.js';
import type { Round } from './arrange.js';

/** The addresses whose `free` bits take every value while the others are those of `fixed`. */
export interface Region {
  readonly free: Mask;
  readonly fixed: Mask;
}

/** Diagonal operations, which join the waiting phases and touch no memory. */
export interface WaitStep {
  readonly kind: 'wait';
  readonly operations: readonly Operation[];
}

export interface PassStep {
  readonly kind: 'pass';
  readonly shards: readonly number[];
  /** Each wire's address bit when the pass starts. */
  readonly positionOf: readonly number[];
  /** The local address bits that number the tiles, and the tile's bits that sleep until now. */
  readonly outer: Mask;
  readonly absent: Mask;
  /** The address bit of each coordinate of the last round. */
  readonly store: readonly number[];
  readonly rounds: readonly Round[];
}

export interface WideStep {
  readonly kind: 'wide';
  readonly shards: readonly number[];
  readonly positions: readonly number[];
  /** The first address of each set of amplitudes that the matrix mixes. */
  readonly sets: Region;
  readonly operation: Operation;
}

/** Writes the zeros that a sleeping wire has so far only implied. */
export interface ClearStep {
  readonly kind: 'clear';
  readonly shards: readonly number[];
  readonly region: Region;
}

/** Trades the address bits of each pair, and inverts those of `flips`, where the mask holds. */
export interface SwapStep {
  readonly kind: 'swap';
  readonly pairs: readonly (readonly [number, number])[];
  readonly flips: Mask;
  /** Only addresses whose `mask` bits are those of `ones` take part. */
  readonly mask: Mask;
  readonly ones: Mask;
  /** The part of the mask that a caller chose. The rest is the bits of sleeping wires. */
  readonly chosen?: Mask;
}

export type Step = WaitStep | PassStep | WideStep | ClearStep | SwapStep;

/** Yields steps as it finds them, and returns the layout with the positions that they leave. */
export type Scheduling = Generator<Step, Layout>;
