// Stops the work on a state before its end.

import { setImmediate } from 'node:timers/promises';
import type { NativeState } from '../devices/native.js';

/** Work that needs no device would otherwise keep the event loop, and so a signal, waiting. */
const LONGEST_BUSY_MS = 20;

/**
 * One process stops at once, in the middle of a pass. Ranks must all stop at the same point, so
 * they stop where they next meet.
 */
export class Brake {
  #pulled: { reason: unknown } | undefined;
  #isArmed = false;
  #hasStopped = false;
  #restedAt = performance.now();

  /** `gather` gives every rank's value. There is none for a state that no ranks share. */
  constructor(
    private readonly native: Pick<NativeState, 'abandon'>,
    private readonly gather?: (own: boolean) => Promise<boolean[]>,
  ) {}

  /** Whether some work was stopped. The state is then only good for freeing. */
  get hasStopped(): boolean {
    return this.#hasStopped;
  }

  /** Runs work that `pull` may stop, and which then rejects with the reason. */
  async over<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#isArmed = true;
    try {
      const result = await work();
      await this.meet();
      return result;
    } finally {
      this.#isArmed = false;
      // The reason takes the place of the result, and of whatever the abandoned devices threw.
      if (this.#hasStopped) this.#throwReason();
      this.#pulled = undefined;
    }
  }

  readonly pull = (reason: unknown): void => {
    if (!this.#isArmed) return;
    this.#pulled ??= { reason };
    if (this.gather) return;
    this.#hasStopped = true;
    this.native.abandon();
  };

  /** Lets the event loop turn if it has not for a while. Ranks need not call this alike. */
  readonly rest = async (): Promise<void> => {
    if (performance.now() - this.#restedAt > LONGEST_BUSY_MS) {
      await setImmediate();
      this.#restedAt = performance.now();
    }
    if (this.#hasStopped) this.#throwReason();
  };

  /** Rejects on all ranks if any has been told to stop. All must call it at the same points. */
  async meet(): Promise<void> {
    if (!this.#isArmed || !this.gather) return;
    const rank = (await this.gather(this.#pulled !== undefined)).indexOf(true);
    if (rank < 0) return;
    const reason = new DOMException(`the signal of rank ${rank} stopped the run`, 'AbortError');
    this.#pulled ??= { reason };
    this.#hasStopped = true;
    this.#throwReason();
  }

  #throwReason(): never {
    throw this.#pulled?.reason;
  }
}
