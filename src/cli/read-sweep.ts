// Reads the points of `--sweep` from JSON, or from a table as people and their tools save one.

import papa from 'papaparse';
import type { ParameterValues } from '../circuit/parameters/binding.js';
import { DECIMAL } from '../circuit/text-scanner.js';
import { ArgumentError } from '../errors.js';
import { describeValue, nearestWord, plural } from '../wording.js';

const NUMBER = new RegExp(`^[-+]?${DECIMAL}$`);
/** As it is likely to separate cells. Without any in the heading, a comma is a decimal one. */
const DELIMITERS = [';', '\t', ',', '|'];
/** What pandas calls the column of its index, which is no parameter. */
const INDEX_HEADINGS = /^(|Unnamed: \d+|index)$/;
/** Such as 1,571, which may be a thousand times what it seems. */
const THOUSANDS = /^[-+]?[1-9]\d{0,2},\d{3}$/;

interface CsvRow {
  readonly line: number;
  readonly cells: readonly string[];
}

/** The program's inputs, which show where a table's heading is. */
export interface Inputs {
  /** Those that need values, and those that have one from `--param`. */
  readonly open: readonly string[];
  readonly given: readonly string[];
}

export function parseSweep(
  text: string,
  file: string,
  inputs: Inputs,
  notify: (notices: string[]) => void,
): ParameterValues[] {
  const points = /^\s*[[{]/.test(text)
    ? parseJson(text, file)
    : new Table(text, file, inputs, notify).points();
  if (!Array.isArray(points) || points.length === 0) {
    throw new ArgumentError(
      `${file} has no list of points.\n` +
        '  Give JSON such as [{"theta": 0.1}, {"theta": 0.2}], or CSV with a line of names and then numbers.',
    );
  }
  return points as ParameterValues[];
}

function parseJson(text: string, file: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ArgumentError(`${file} is not valid JSON: ${(error as Error).message}`);
  }
}

class Table {
  private readonly lines: readonly string[];
  private readonly names: readonly string[];

  constructor(
    text: string,
    private readonly file: string,
    private readonly inputs: Inputs,
    private readonly notify: (notices: string[]) => void,
  ) {
    this.names = [...new Set([...inputs.open, ...inputs.given])];
    this.lines = text.split(/\r\n?|\n/);
  }

  points(): ParameterValues[] {
    const firstNumbers = this.lines.findIndex((line) => holdsNumbers(line));
    const end = firstNumbers < 0 ? this.lines.length : firstNumbers;
    // Lines above the heading are a title, and numpy.savetxt puts # before the heading itself.
    const above = this.lines
      .slice(0, end)
      .map((line) => line.replace(/^\s*#/, '').replace(/^ +/, ''));
    const scores = above.map((line) => this.scoreAsHeading(line));
    const best = scores.reduce((a, b) => Math.max(a, b), -Infinity);
    const at = best === -Infinity ? -1 : scores.lastIndexOf(best);
    if (at < 0 && firstNumbers < 0) return [];
    if (at < 0) throw this.refuse(end + 1, 'a line of names must come before the numbers');

    const own = delimiterOf(above[at]);
    const columns = this.columnsOf({ line: at + 1, cells: split([above[at]], own)[0] });
    // numpy.savetxt separates numbers by spaces, whatever its heading has.
    const isWide = columns.length > 1;
    const sample = this.lines.slice(at + 1).find((line) => /\d/.test(line)) ?? '';
    const delimiter = isWide && !sample.includes(own) ? delimiterOf(sample) : own;
    const rows = split(this.lines.slice(at + 1), delimiter)
      .map((cells, below) => ({ line: at + below + 2, cells }))
      .filter(({ cells }) => cells.some(Boolean) && !/^#(\s|$)/.test(cells[0]));
    const read = this.numberReader(rows, columns, delimiter);
    return rows.map((row) => {
      const given = row.cells.findLastIndex(Boolean) + 1;
      if (given > columns.length || row.cells.length <= columns.findLastIndex(Boolean)) {
        const hint =
          given > columns.length && delimiter === ','
            ? '; with decimal commas, separate the columns by semicolons'
            : '';
        throw this.refuse(
          row.line,
          `expected ${plural(columns.length, 'value')}, not ${given}${hint}`,
        );
      }
      return Object.fromEntries(
        columns.flatMap((name, column) => (name ? [[name, read(row, column)]] : [])),
      );
    });
  }

  /** A heading names the most inputs, with the fewest other words and no number. */
  private scoreAsHeading(line: string): number {
    const words = wordsOf(line.replace(/Unnamed: \d+/g, ''));
    if (words.length === 0 || words.some((word) => NUMBER.test(word))) return -Infinity;
    const named = words.filter((word) => this.nameFor(word)).length;
    return named === 0 ? 0 : named + named / words.length;
  }

  /** The input that a heading names, in its own letter case or, where that is clear, in another. */
  private nameFor(heading: string): string | undefined {
    if (this.names.includes(heading)) return heading;
    const alike = this.names.filter(
      (name) => name.toLowerCase() === heading.normalize().toLowerCase(),
    );
    return alike.length === 1 ? alike[0] : undefined;
  }

  /** The input of each column. An index has none, nor has a remark once every input has a column. */
  private columnsOf({ line, cells }: CsvRow): (string | undefined)[] {
    const seen = new Set<string>();
    const named = new Set(cells.map((heading) => this.nameFor(heading)));
    const isComplete = named.size > 1 && this.inputs.open.every((name) => named.has(name));
    return cells.slice(0, cells.findLastIndex(Boolean) + 1).map((heading) => {
      const name = this.nameFor(heading);
      if (name === undefined) {
        if (seen.size === 0 && INDEX_HEADINGS.test(heading)) return undefined;
        if (isComplete) {
          this.notify([
            `the column ${describeValue(heading)} of ${this.file} is no input, and is left out`,
          ]);
          return undefined;
        }
        const remedy =
          this.names.length > 0
            ? `the nearest is ${nearestWord(heading, this.names)}`
            : 'it has none';
        throw this.refuse(
          line,
          `${describeValue(heading)} is not an input of the program; ${remedy}`,
        );
      }
      if (seen.has(name)) throw this.refuse(line, `two columns are for ${name}; remove one`);
      seen.add(name);
      return name;
    });
  }

  /** A table has decimal points or decimal commas. One that could be read both ways is refused. */
  private numberReader(
    rows: readonly CsvRow[],
    columns: readonly (string | undefined)[],
    delimiter: string,
  ) {
    const values = rows.flatMap(({ cells }) => cells.filter((_, column) => columns[column]));
    const hasPoints = values.some((cell) => cell.includes('.'));
    const hasDecimalCommas =
      (delimiter === ';' && columns.length > 1) ||
      values.some((cell) => cell.includes(',') && !THOUSANDS.test(cell));
    return ({ line, cells }: CsvRow, column: number): number | boolean => {
      const cell = cells[column];
      if (/^(true|false)$/i.test(cell)) return cell.length === 4;
      const text = cell.replaceAll('\u2212', '-').replace(',', '.');
      const what = `${columns[column]} is ${describeValue(cell)}`;
      if (!NUMBER.test(text)) throw this.refuse(line, `${what}, and must be a number`);
      if (!cell.includes(',') || (hasDecimalCommas && !hasPoints)) return Number(text);
      throw this.refuse(
        line,
        `${what}, whose comma may be a decimal one or mark thousands; write decimal points throughout`,
      );
    };
  }

  private refuse(line: number, problem: string): ArgumentError {
    return new ArgumentError(`${this.file}:${line}: ${problem}.`);
  }
}

function wordsOf(line: string): string[] {
  return line.split(/[\s,;|"]+/).filter(Boolean);
}

function holdsNumbers(line: string): boolean {
  const words = wordsOf(line);
  return (
    words.length > 0 &&
    words.every((word) => /^([-+\u2212]?[\d.]+(e[-+]?\d+)?|true|false)$/i.test(word))
  );
}

function delimiterOf(line: string): string {
  return DELIMITERS.find((each) => line.includes(each)) ?? (/\S\s+\S/.test(line) ? ' ' : ';');
}

/** The cells of each line. A run of spaces is one delimiter. */
function split(lines: readonly string[], delimiter: string): string[][] {
  const text = lines
    .map((line) => (delimiter === ' ' ? line.trim().replace(/\s+/g, ' ') : line))
    .join('\n');
  const { data } = papa.parse<string[]>(text, { delimiter, newline: '\n' });
  return data.map((cells) => cells.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1')));
}
