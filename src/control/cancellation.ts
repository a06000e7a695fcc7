// Stops the work on a state before its end.

import { nextTurn, type NativeState } from '../platform/index.js';
import type { Monitor } from './monitor.js';
import type { ProgressSink } from './progress.js';

/** Work that needs no device would otherwise keep the event loop, and so a signal, waiting. */
const MAX_BUSY_MS = 20;

/** It is shared, since a loop of short runs keeps the event loop waiting as one long run does. */
let yieldedAt = performance.now();

/** Lets the event loop turn if it has not for a while, and rejects if the signal has come. */
export async function restUnlessStopped(signal: AbortSignal | undefined): Promise<void> {
  if (performance.now() - yieldedAt > MAX_BUSY_MS) {
    await nextTurn();
    yieldedAt = performance.now();
  }
  signal?.throwIfAborted();
}

/**
 * One process stops at once, in the middle of a pass. Ranks must all stop at the same point, so
 * they stop where they next meet.
 */
export class Cancellation {
  private request: { reason: unknown } | undefined;
  private isArmed = false;
  /** Whether some work was stopped. The state is then only good for freeing. */
  isCancelled = false;

  /** `gather` gives every rank's value. There is none for a state that no ranks share. */
  constructor(
    private readonly native: Pick<NativeState, 'abandon'>,
    private readonly gather?: (own: boolean) => Promise<boolean[]>,
  ) {}

  /** Runs work that the monitor's caller may stop, and which then rejects with the reason. */
  async during<Result>(
    monitor: Monitor,
    work: (report?: ProgressSink) => Promise<Result>,
  ): Promise<Result> {
    this.isArmed = true;
    try {
      const result = await monitor.during(work, this.cancel);
      await this.agree();
      return result;
    } finally {
      this.isArmed = false;
      // The reason takes the place of the result, and of whatever the abandoned devices threw.
      if (this.isCancelled) this.throwReason();
      this.request = undefined;
    }
  }

  private readonly cancel = (reason: unknown): void => {
    if (!this.isArmed) return;
    this.request ??= { reason };
    if (this.gather) return;
    this.isCancelled = true;
    this.native.abandon();
  };

  /** Lets the event loop turn if it has not for a while. Ranks need not call this alike. */
  readonly yieldIfBusy = async (): Promise<void> => {
    await restUnlessStopped(undefined);
    if (this.isCancelled) this.throwReason();
  };

  /** Rejects on all ranks if any has been told to stop. All must call it at the same points. */
  async agree(): Promise<void> {
    if (!this.isArmed || !this.gather) return;
    const rank = (await this.gather(this.request !== undefined)).indexOf(true);
    if (rank < 0) return;
    const reason = new DOMException(`the signal of rank ${rank} stopped the run`, 'AbortError');
    this.request ??= { reason };
    this.isCancelled = true;
    this.throwReason();
  }

  private throwReason(): never {
    throw this.request?.reason;
  }
}
