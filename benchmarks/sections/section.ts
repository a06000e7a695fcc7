import type { Floor } from '../floor.js';
import { START_NAMES, type Measurement } from '../measure.js';
import type { Settings } from '../settings.js';

export const SECTION_NAMES = [
  'circuits',
  'swap',
  'sampling',
  'observable',
  'gradient',
  'batches',
  'batch-threads',
  'small-runs',
  'density',
  'methods',
  'start-up',
  'qubits',
  'shards',
  'threads',
  'overlap',
  'scaling',
  'accuracy',
  'wasm',
  'tasks',
  'python',
] as const;
export type SectionName = (typeof SECTION_NAMES)[number];

/** One kind of measurement. Its rows are plain data, from which its tables can be made later. */
export interface Section<Row> {
  measure(settings: Settings): AsyncIterable<Row>;
  format(rows: readonly Row[]): string;
}

/** Reports a fault without giving up the measurements that are still to come. */
export function reportFault(message: string): void {
  console.error(`error: ${message}`);
  process.exitCode = 1;
}

/** The groups are in the order of their first rows. */
export function groupBy<Row>(rows: readonly Row[], keyOf: (row: Row) => unknown): Row[][] {
  return [...new Set(rows.map(keyOf))].map((key) => rows.filter((row) => keyOf(row) === key));
}

export function describeCase({ basis, start }: Measurement): string {
  const gates = basis === 'original' ? '' : `, transpiled to rz, sx, x and ${basis}`;
  return `from ${START_NAMES[start]}${gates}`;
}

/** About three figures. */
export function formatMs(ms: number): string {
  return ms.toFixed(ms < 10 ? 2 : ms < 100 ? 1 : 0);
}

export const FLOOR_HEADINGS = ['ms', 'floor ms', 'over floor'];

/** A circuit of phases alone touches no memory, and has no floor. */
export function floorCells({ ms, floorMs }: Pick<Floor, 'floorMs'> & { ms: number }): string[] {
  return [formatMs(ms), formatMs(floorMs), floorMs > 0 ? (ms / floorMs).toFixed(2) : ''];
}
