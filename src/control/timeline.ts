// When the devices did what, in bounded memory however long a run is.

import { monotonicMs } from '../platform/index.js';

/** `read` is all that follows a history's gates: sampling, readings and saving. */
export type SpanKind = 'pass' | 'exchange' | 'read';

/** One step, or neighbouring steps of one kind. Times count from the making of the timeline. */
export interface Span {
  readonly kind: SpanKind;
  readonly startMs: number;
  readonly endMs: number;
  /** The time of the steps themselves, without the gaps between them. */
  readonly busyMs: number;
  readonly count: number;
  /** What exchanges moved between shards. */
  readonly bytes: number;
}

/** Past this many spans of a kind, neighbours are merged until half as many are left at most. */
const MAX_SPANS = 1024;

/**
 * Measured times. Passes that serve a reading lie within its span. Recording waits for the devices
 * after each step, which ranks do together, so either all ranks keep a timeline or none does.
 */
export class Timeline {
  private readonly origin = monotonicMs();
  private readonly byKind: Record<SpanKind, Span[]> = { pass: [], exchange: [], read: [] };
  /** Steps that together are no longer than this share a span. */
  private readonly grainMs: Record<SpanKind, number> = { pass: 0, exchange: 0, read: 0 };
  private devicesFreeAt = 0;

  /** In order of their starts. */
  get spans(): readonly Span[] {
    return Object.values(this.byKind)
      .flat()
      .sort((a, b) => a.startMs - b.startMs);
  }

  /** A step starts when it is queued, or when the one before it ends. Times are `monotonicMs`. */
  addStep(kind: 'pass' | 'exchange', queuedAt: number, finishedAt: number, bytes = 0): void {
    this.add(kind, Math.max(queuedAt, this.devicesFreeAt), finishedAt, bytes);
    this.devicesFreeAt = finishedAt;
  }

  add(kind: SpanKind, startedAt: number, finishedAt: number, bytes = 0): void {
    const startMs = Math.min(startedAt, finishedAt) - this.origin;
    const endMs = finishedAt - this.origin;
    this.append({ kind, startMs, endMs, busyMs: endMs - startMs, count: 1, bytes });
    if (this.byKind[kind].length <= MAX_SPANS) return;
    this.grainMs[kind] = (4 * endMs) / MAX_SPANS;
    for (const span of this.byKind[kind].splice(0)) this.append(span);
  }

  private append(span: Span): void {
    const spans = this.byKind[span.kind];
    const last = spans.at(-1);
    if (last === undefined || span.endMs - last.startMs >= this.grainMs[span.kind]) {
      spans.push(span);
      return;
    }
    spans[spans.length - 1] = {
      ...last,
      endMs: span.endMs,
      busyMs: last.busyMs + span.busyMs,
      count: last.count + span.count,
      bytes: last.bytes + span.bytes,
    };
  }
}
