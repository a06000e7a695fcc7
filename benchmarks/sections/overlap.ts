// How much of the time of the links is hidden behind passes, and how near `qsim plan` comes.
//
// With shards in host memory, the floor is the larger of the passes' time and the time of the
// plan's bytes at --host-bandwidth. Otherwise each circuit runs again with the exchanges between
// the passes. What is hidden is the time that overlap saves, over the shorter of that run's passes
// and links. Where one is far shorter than the other, noise can put that outside 0 to 100%.

import type { Gate } from '#internal/circuit/gates.js';
import { formatTable } from '#internal/cli/format/table.js';
import { Monitor } from '#internal/control/monitor.js';
import { Timeline, type SpanKind } from '#internal/control/timeline.js';
import { forecast } from '#internal/statevec/forecast.js';
import { ShardedState } from '#internal/statevec/sharded-state.js';
import { narrowed } from '../measure.js';
import { repeat, timeOnce, type Repeats } from '../repeat.js';
import { geometricMean } from '../statistics.js';
import { formatMs, groupBy, type Section } from './section.js';

/** The whole time, and for how long this process's kernels and links were busy in it. */
interface Times {
  readonly ms: number;
  readonly passMs: number;
  readonly linkMs: number;
}

interface OverlapRow extends Times {
  readonly circuit: string;
  readonly allocateMs: number;
  readonly estimateMs: number;
  /** With shards in host memory: what the plan's trips carry, and their time at the link's rate. */
  readonly hostBytes?: number;
  readonly hostMs?: number;
  /** Without them: the same stages, with each exchange between their passes. */
  readonly inTurn?: Times;
}

export const overlap: Section<OverlapRow> = {
  async *measure(settings) {
    for (const group of groupBy(settings.workloads(settings.qubits), ({ qubits }) => qubits)) {
      const { qubits } = group[0];
      const placement = narrowed(settings.placement, qubits);
      const timeline = new Timeline();
      const startedAt = performance.now();
      const state = await ShardedState.allocate(qubits, placement, new Monitor({}, timeline));
      const allocateMs = performance.now() - startedAt;
      try {
        for (const { name, gates } of group) {
          const { estimate } = await forecast([gates], qubits, placement, settings.speeds);
          const time = () => timeGates(state, timeline, gates, settings);
          yield {
            circuit: name,
            allocateMs,
            ...(await time()),
            estimateMs: 1000 * estimate.totalSeconds[placement.network],
            ...(placement.inHost
              ? { hostBytes: estimate.hostBytes, hostMs: 1000 * estimate.hostSeconds! }
              : { inTurn: await withoutOverlap(state, time) }),
          };
        }
      } finally {
        await state.dispose();
      }
    }
  },

  format(rows) {
    const more = rows[0].inTurn
      ? ['in turn', 'passes', 'links', 'hidden']
      : ['trips', 'over floor'];
    const table = formatTable([
      ['circuit', 'ms', 'passes', 'links', 'estimate', 'over ms', ...more],
      ...rows.map((row) => [row.circuit, ...cellsOf([row])]),
      ['mean', ...cellsOf(rows)],
    ]);
    return `Overlap from |0…0⟩, in ms; allocating took ${formatMs(rows[0].allocateMs)}\n${table}`;
  },
};

/** Times have geometric means. The share that is hidden is that of the sums. */
function cellsOf(rows: readonly OverlapRow[]): string[] {
  const mean = (timeOf: (row: OverlapRow) => number) => geometricMean(rows.map(timeOf));
  const sum = (timeOf: (row: OverlapRow) => number) =>
    rows.reduce((all, row) => all + timeOf(row), 0);
  const cellsFor = (timesOf: (row: OverlapRow) => Times) =>
    (['ms', 'passMs', 'linkMs'] as const).map((key) => formatMs(mean((row) => timesOf(row)[key])));
  const [ms, estimateMs] = [mean((row) => row.ms), mean((row) => row.estimateMs)];
  const cells = [...cellsFor((row) => row), formatMs(estimateMs), (estimateMs / ms).toFixed(2)];
  if (!rows[0].inTurn) {
    const floor = mean(({ hostMs, passMs }) => Math.max(hostMs!, passMs));
    return [...cells, formatMs(mean((row) => row.hostMs!)), (ms / floor).toFixed(2)];
  }
  const shorter = sum(({ inTurn }) => Math.min(inTurn!.passMs, inTurn!.linkMs));
  const hidden = (100 * sum((row) => row.inTurn!.ms - row.ms)) / shorter;
  return [...cells, ...cellsFor((row) => row.inTurn!), shorter > 0 ? `${hidden.toFixed(0)}%` : ''];
}

/** The run with the median time. Ranks must all make as many, so no clock decides that. */
async function timeGates(
  state: ShardedState,
  timeline: Timeline,
  gates: readonly Gate[],
  { runs }: Repeats,
): Promise<Times> {
  const busy = (kind: SpanKind) =>
    timeline.spans.reduce((sum, span) => sum + (span.kind === kind ? span.busyMs : 0), 0);
  const all = await repeat({ runs, minTime: 0 }, async () => {
    state.reset();
    await state.synchronize();
    const [passMs, linkMs] = [busy('pass'), busy('exchange')];
    const ms = await timeOnce(() => state.apply(gates));
    return { ms, passMs: busy('pass') - passMs, linkMs: busy('exchange') - linkMs };
  });
  return all.sort((a, b) => a.ms - b.ms)[all.length >> 1];
}

async function withoutOverlap(
  { planner }: ShardedState,
  time: () => Promise<Times>,
): Promise<Times> {
  const { target } = planner;
  Object.assign(planner, {
    target: { ...target, links: target.links && { ...target.links, overlaps: false } },
  });
  return time().finally(() => Object.assign(planner, { target }));
}
