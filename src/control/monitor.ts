// What a caller may do while a long call runs: stop it, and be told how far it is.

import { ArgumentError } from '../errors.js';
import { describeValue } from '../wording.js';
import type { ProgressSink } from './progress.js';
import type { Timeline } from './timeline.js';

/** How far a call has come. */
export interface Progress {
  /** An estimate of the share of the work that is done. It never falls, and is 1 only at the end. */
  readonly fraction: number;
  /** The time since the work began. */
  readonly elapsedMs: number;
  /** The time left at the recent pace. Absent until there is a pace to go by. */
  readonly remainingMs?: number;
}

/** For a call that may take long. */
export interface MonitorOptions {
  /** Stops the work and frees the state. The call then rejects with the signal's reason. */
  readonly signal?: AbortSignal;
  /** Called as the work advances, at most 20 times a second. If it throws, that stops the work. */
  readonly onProgress?: (progress: Progress) => void;
}

export const MONITOR_OPTION_NAMES = ['signal', 'onProgress'] as const;

const MIN_INTERVAL_MS = 50;
const ALL_BUT_DONE = 0.999;

/** A caller's `MonitorOptions`, checked, for one call. */
export class Monitor {
  private readonly signal?: AbortSignal;
  private readonly onProgress?: MonitorOptions['onProgress'];
  private pace: Pace | undefined;
  /** The shares of the whole call between which the present work lies. */
  private window = { from: 0, to: 1 };
  private fraction = 0;
  private toldAt = -Infinity;
  private readonly stops = new Set<(reason: unknown) => void>();

  /** A `timeline` is given the times of the passes, exchanges and readings. */
  constructor(
    { signal, onProgress }: MonitorOptions,
    readonly timeline?: Timeline,
  ) {
    if (signal !== undefined && !(signal instanceof AbortSignal)) {
      throw new ArgumentError(`signal must be an AbortSignal, not ${describeValue(signal)}.`);
    }
    if (onProgress !== undefined && typeof onProgress !== 'function') {
      throw new ArgumentError(`onProgress must be a function, not ${describeValue(onProgress)}.`);
    }
    this.signal = signal;
    this.onProgress = onProgress;
    signal?.throwIfAborted();
  }

  /** Runs `work`, and calls `stop` if the caller wants it stopped meanwhile. */
  async during<Result>(
    work: (report: ProgressSink | undefined) => Promise<Result>,
    stop: (reason: unknown) => void,
  ): Promise<Result> {
    const signal = this.signal;
    const onAbort = () => stop(signal?.reason);
    signal?.addEventListener('abort', onAbort);
    if (signal?.aborted) onAbort();
    this.stops.add(stop);
    this.pace ??= new Pace(performance.now());
    const { from, to } = this.window;
    try {
      return await work(this.onProgress && ((share) => this.report(from + share * (to - from))));
    } finally {
      this.stops.delete(stop);
      signal?.removeEventListener('abort', onAbort);
    }
  }

  /** Runs work whose progress lies between two shares of the present work. */
  async within(from: number, to: number, work: () => Promise<void>): Promise<void> {
    const outer = this.window;
    const length = outer.to - outer.from;
    this.window = { from: outer.from + from * length, to: outer.from + to * length };
    await work().finally(() => (this.window = outer));
  }

  /** Tells the caller that all is done. */
  finish(): void {
    const elapsedMs = this.pace ? performance.now() - this.pace.startedAt : 0;
    this.onProgress?.({ fraction: 1, elapsedMs, remainingMs: 0 });
  }

  private report(share: number): void {
    const now = performance.now();
    this.fraction = Math.min(Math.max(share, this.fraction), ALL_BUT_DONE);
    if (this.stops.size === 0 || now - this.toldAt < MIN_INTERVAL_MS) return;
    this.toldAt = now;
    try {
      this.onProgress?.(this.pace!.at(now, this.fraction));
    } catch (error) {
      for (const stop of this.stops) stop(error);
      this.stops.clear();
    }
  }
}

/** Goes by the last half to three quarters of the time, since the start of a run is often unlike the rest. */
export class Pace {
  private older = { elapsedMs: 0, fraction: 0 };
  private newer = this.older;

  constructor(readonly startedAt: number) {}

  at(now: number, fraction: number): Progress {
    const present = { fraction, elapsedMs: now - this.startedAt };
    if (present.elapsedMs >= 2 * this.newer.elapsedMs) {
      [this.older, this.newer] = [this.newer, present];
    }
    const gained = fraction - this.older.fraction;
    if (gained <= 0) return present;
    const remainingMs = ((1 - fraction) / gained) * (present.elapsedMs - this.older.elapsedMs);
    return { ...present, remainingMs };
  }
}
