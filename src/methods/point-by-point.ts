// What the methods that simulate one state at a time share: the loop over a request's points.

import type { ProgressSink } from '../control/progress.js';
import { between } from '../control/progress.js';
import { nextTurn } from '../platform/index.js';
import type { ShardedState } from '../statevec/sharded-state.js';
import { noStats } from '../statevec/stats.js';
import { bindingAt } from '../circuit/parameters/points.js';
import type { Binding } from '../circuit/parameters/binding.js';
import type { ResultTable } from './result-table.js';

/** The points from `first` up to `end`. */
export interface PointRange {
  readonly first: number;
  readonly end: number;
}

export class PointLoop<Prepared> {
  private startedAt = performance.now();
  private readonly first: Prepared;

  /** It prepares the first point at once, so that a mistake in it comes before any allocation. */
  constructor(
    private readonly table: ResultTable,
    private readonly range: PointRange,
    private readonly prepare: (point: number, binding: Binding) => Prepared,
  ) {
    this.first = this.prepareNamed(range.first);
  }

  /** `runPoint` gives the milliseconds that it spent on all but the gates. */
  async run(
    state: ShardedState,
    runPoint: (point: Prepared, report?: ProgressSink) => Promise<number>,
    report?: ProgressSink,
  ): Promise<void> {
    const { table } = this;
    const { first, end } = this.range;
    table.seed = await state.team.broadcast(table.seed);
    let allocatedAt = performance.now();
    let next: Prepared | Promise<Prepared> = this.first;
    const shareAt = (at: number) => (at - first) / (end - first);
    for (let at = first; at < end; at++) {
      const point: Prepared = await next;
      if (at + 1 < end) {
        // By the time that this starts, the devices have work. Its failure is reported in its turn.
        next = nextTurn().then(() => this.prepareNamed(at + 1));
        next.catch(() => undefined);
      }
      const sampleMs = await runPoint(point, between(report, shareAt(at), shareAt(at + 1))).catch(
        (error) => {
          throw state.cancellation.isCancelled ? error : table.blame(at, error);
        },
      );
      const now = performance.now();
      table.costs.push({
        count: 1,
        precision: state.placement.precision,
        backend: state.placement.backend,
        shards: [...state.shards],
        stats: { ...state.stats },
        timings: {
          parseMs: 0,
          allocateMs: allocatedAt - this.startedAt,
          simulateMs: now - allocatedAt - sampleMs,
          sampleMs,
          totalMs: now - this.startedAt,
        },
      });
      this.startedAt = allocatedAt = now;
      Object.assign(state.stats, noStats(state.placement.hosts !== undefined));
    }
  }

  private prepareNamed(point: number): Prepared {
    try {
      return this.prepare(point, bindingAt(this.table.request.points, point));
    } catch (error) {
      throw this.table.blame(point, error);
    }
  }
}
