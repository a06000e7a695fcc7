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

/** The kinds of the rows that the addon gives, by their numbers there. */
const NATIVE_KINDS: readonly SpanKind[] = ['pass', 'exchange'];

/** Measured times, of this process's devices. Passes that serve a reading lie within its span. */
export class Timeline {
  private readonly origin = monotonicMs();
  private readonly byKind: Record<SpanKind, Span[]> = { pass: [], exchange: [], read: [] };
  /** Steps that together are no longer than this share a span. */
  private readonly grainMs: Record<SpanKind, number> = { pass: 0, exchange: 0, read: 0 };

  /** In order of their starts. */
  get spans(): readonly Span[] {
    return Object.values(this.byKind)
      .flat()
      .sort((a, b) => a.startMs - b.startMs);
  }

  /**
   * Adds the times of one kind among `rows` of a kind's number, a start and an end, in which so many
   * steps moved so many bytes. Slices and shards that are at work at once count once.
   */
  addWork(kind: SpanKind, rows: Float64Array, count: number, bytes = 0): void {
    const times: [start: number, end: number][] = [];
    for (let at = 0; at < rows.length; at += 3)
      if (NATIVE_KINDS[rows[at]] === kind) times.push([rows[at + 1], rows[at + 2]]);
    // A rank may have no part in a step, and pages trade places in no time.
    if (times.length === 0 && count > 0) times.push([monotonicMs(), monotonicMs()]);
    const joined: typeof times = [];
    for (const [start, end] of times.sort(([a], [b]) => a - b)) {
      const last = joined.at(-1);
      if (last && start <= last[1]) last[1] = Math.max(last[1], end);
      else joined.push([start, end]);
    }
    const partOf = (total: number, at: number) =>
      Math.ceil((total * (at + 1)) / joined.length) - Math.ceil((total * at) / joined.length);
    joined.forEach(([start, end], at) =>
      this.add(kind, start, end, partOf(bytes, at), partOf(count, at)),
    );
  }

  /** Times are `monotonicMs`. */
  add(kind: SpanKind, startedAt: number, finishedAt: number, bytes = 0, count = 1): void {
    const startMs = Math.min(startedAt, finishedAt) - this.origin;
    const endMs = finishedAt - this.origin;
    this.append({ kind, startMs, endMs, busyMs: endMs - startMs, count, bytes });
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
