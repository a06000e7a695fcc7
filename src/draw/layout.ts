// Puts figures into columns, and folds the columns into rows.

import { LimitError } from '../errors.js';
import { plural } from '../wording.js';
import type { Figure, Mark, Wire } from './figures.js';

/** The most wires times columns of a picture. */
const MAX_PLACES = 1_000_000;

/** Figures that cross no wire in common. */
export type Column = readonly Figure[];

/** All that a format needs to draw a circuit. */
export interface Diagram {
  readonly wires: readonly Wire[];
  readonly columns: readonly Column[];
  /** Whether the circuit goes on past the last column. */
  readonly isCut: boolean;
  readonly notes: readonly string[];
}

/** A column, and its width in the units of a format. */
export interface Slot {
  readonly figures: Column;
  readonly width: number;
}

/** The first and last wire that a figure touches or crosses. */
export function spanOf({ marks, isFence }: Figure): [top: number, bottom: number] {
  return [isFence ? 0 : marks[0].wire, marks[marks.length - 1].wire];
}

/**
 * Each figure goes as far left as it can without passing one that shares a wire with it, or that
 * changes or reads the same bits. The final measurements start a column of their own.
 */
export function columnsOf(figures: readonly Figure[], wires: number): Column[] {
  const columns: Figure[][] = [];
  // All of these hold the first column that is free.
  const onWire = new Int32Array(wires);
  const afterMeasurement = new Map<string | true, number>();
  let [afterReads, afterWrites] = [0, 0];
  const finale = figures.findLastIndex(({ marks }) => marks.at(-1)!.shape !== 'measure') + 1;

  figures.forEach((figure, position) => {
    if (position === finale) onWire.fill(columns.length);
    const { reads, writes } = figure;
    const [top, bottom] = spanOf(figure);
    let column = reads ? afterWrites : 0;
    if (writes) column = Math.max(column, afterReads, afterMeasurement.get(writes) ?? 0);
    for (let wire = top; wire <= bottom; wire++) column = Math.max(column, onWire[wire]);
    if ((column + 1) * wires > MAX_PLACES) throw tooLarge();
    (columns[column] ??= []).push(figure);

    onWire.fill(column + 1, top, bottom + 1);
    if (reads) afterReads = Math.max(afterReads, column + 1);
    if (writes) afterWrites = Math.max(afterWrites, column + 1);
    if (writes) afterMeasurement.set(writes, column + 1);
  });
  return columns;
}

/** Rows no wider than `room`, but for a column that is wider by itself. There is at least one. */
export function fold(
  columns: readonly Column[],
  room: number,
  widthOfMark: (mark: Mark) => number,
): Slot[][] {
  const rows: Slot[][] = [[]];
  let used = 0;
  for (const figures of columns) {
    let width = 0;
    for (const { marks } of figures) {
      for (const mark of marks) width = Math.max(width, widthOfMark(mark));
    }
    if (used > 0 && used + width > room) {
      rows.push([]);
      used = 0;
    }
    rows[rows.length - 1].push({ figures, width });
    used += width;
  }
  return rows;
}

function tooLarge(): LimitError {
  return new LimitError(
    `the picture is too large; the limit is ${plural(MAX_PLACES, 'place')}, wires times columns.\n` +
      '  Show less of it with `maxGates` or `maxQubits`.',
  );
}
