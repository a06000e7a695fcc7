// Reads the points of `--sweep` from JSON or CSV.

import type { ParameterValues } from '../circuit/parameters.js';
import { DECIMAL } from '../circuit/text-scanner.js';
import { ArgumentError } from '../errors.js';
import { describeValue, plural } from '../wording.js';

const NUMBER = new RegExp(`^[-+]?${DECIMAL}$`);

/** JSON is an array of objects. CSV has a line of names, and then a line for each point. */
export function parseSweep(text: string, file: string): ParameterValues[] {
  const points = /^\s*[[{]/.test(text) ? parseJson(text, file) : parseCsv(text, file);
  if (!Array.isArray(points) || points.length === 0) {
    throw new ArgumentError(
      `${file} has no list of points.\n` +
        '  Give JSON such as [{"theta": 0.1}, {"theta": 0.2}], or CSV with the names in its first line.',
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

function parseCsv(text: string, file: string): ParameterValues[] {
  const [heading, ...rows] = text.split(/\r\n?|\n/).flatMap((line, at) => {
    const cells = line.split(',').map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'));
    const refuse = (problem: string) => new ArgumentError(`${file}:${at + 1}: ${problem}.`);
    return line.trim() === '' ? [] : { cells, refuse };
  });
  if (rows.length === 0) return [];
  const names = heading.cells;
  if (new Set(names).size < names.length || names.some((name) => NUMBER.test(name || '0'))) {
    throw heading.refuse('the first line must name a different parameter for each column');
  }
  return rows.map(({ cells, refuse }) => {
    if (cells.length !== names.length) {
      throw refuse(`expected ${plural(names.length, 'value')}, not ${cells.length}`);
    }
    return Object.fromEntries(
      cells.map((cell, at) => {
        if (NUMBER.test(cell)) return [names[at], Number(cell)];
        throw refuse(`${names[at]} must be a number, not ${describeValue(cell)}`);
      }),
    );
  });
}
