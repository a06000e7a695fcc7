// How the circuits' times grow with qubits, shards or CPU threads.

import { formatTable } from '#internal/cli/format/table.js';
import type { Placement } from '#internal/placement/types.js';
import { measure, narrowed, type Measurement } from '../measure.js';
import type { Settings } from '../settings.js';
import { geometricMean } from '../statistics.js';
import {
  FLOOR_HEADINGS,
  describeCase,
  floorCells,
  formatMs,
  groupBy,
  type Section,
} from './section.js';

export interface GrowthRow extends Measurement {
  readonly backend: Placement['backend'];
  readonly shards: number;
  readonly threads: number;
}

type Quantity = 'qubits' | 'shards' | 'threads';

/** A size of the circuits, and where to run them. */
type Point = readonly [qubits: number, placement: Placement];

function growth(
  quantity: Quantity,
  pointsOf: (settings: Settings) => Promise<Point>[],
): Section<GrowthRow> {
  return {
    async *measure(settings) {
      for (const [qubits, widest] of await Promise.all(pointsOf(settings))) {
        for (const workload of settings.workloads(qubits)) {
          const placement = narrowed(widest, workload.qubits);
          const { backend, shardDevices, threads } = widest;
          for (const start of settings.starts) {
            const row = await measure(workload, start, placement, settings);
            yield { ...row, backend, shards: shardDevices.length, threads };
          }
        }
      }
    },
    format: (rows) =>
      groupBy(rows, describeCase)
        .map((group) => formatGrowth(quantity, group))
        .join('\n\n'),
  };
}

function formatGrowth(quantity: Quantity, rows: readonly GrowthRow[]): string {
  const lines = groupBy(rows, (row) => row[quantity]);
  const names = [...new Set(rows.map((row) => row.circuit))];
  const meanOf = (line: readonly GrowthRow[], key: 'ms' | 'floorMs') =>
    geometricMean(line.map((row) => row[key]));
  const firstMs = meanOf(lines[0], 'ms');
  const table = formatTable([
    [
      ...[quantity, ...names, ...FLOOR_HEADINGS, 'copy GB/s'],
      quantity === 'threads' ? 'speed-up' : 'over first',
    ],
    ...lines.map((line) => {
      const ms = meanOf(line, 'ms');
      const times = new Map(line.map((row) => [row.circuit, formatMs(row.ms)]));
      return [
        String(line[0][quantity]),
        ...names.map((name) => times.get(name) ?? ''),
        ...floorCells({ ms, floorMs: meanOf(line, 'floorMs') }),
        line[0].gigabytesPerSecond.toFixed(0),
        (quantity === 'threads' ? firstMs / ms : ms / firstMs).toFixed(2),
      ];
    }),
  ]);
  const heading = `Growth with ${quantity} on ${rows[0].backend}, ${describeCase(rows[0])}`;
  return `${heading} (each circuit's ms, then geometric means)\n${table}`;
}

export const growthWithQubits = growth('qubits', ({ qubitCounts, placeWith }) =>
  qubitCounts.map(async (qubits): Promise<Point> => [qubits, await placeWith(qubits)]),
);

export const growthWithShards = growth('shards', ({ qubits, shardCounts, placeWith }) =>
  shardCounts.map(async (shards): Promise<Point> => [qubits, await placeWith(qubits, { shards })]),
);

export const growthWithThreads = growth('threads', ({ qubits, threadCounts, placeWith }) =>
  threadCounts.map(async (threads): Promise<Point> => [
    qubits,
    await placeWith(qubits, { backend: 'cpu', threads }),
  ]),
);
