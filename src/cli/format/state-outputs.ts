// Probabilities, expectation values, gradients and sweeps, for people to read.

import type { ParameterValues } from '../../circuit/parameters/binding.js';
import type { PackedResult } from '../../methods/method.js';
import { largest, plural } from '../../wording.js';
import { formatTable } from './table.js';

const MAX_ROWS = 32;

const figure = (value: number) => String(Number(value.toPrecision(10)));

/** Of too many to show, the likeliest. */
export function formatProbabilities(probabilities: readonly number[]): string {
  const width = Math.log2(probabilities.length);
  const shown =
    probabilities.length > MAX_ROWS ? largest(probabilities, MAX_ROWS) : [...probabilities.keys()];
  const table = formatOutcomes(
    shown.map((outcome) => [outcome.toString(2).padStart(width, '0'), probabilities[outcome]]),
  );
  const hidden = probabilities.length - shown.length;
  if (hidden === 0) return table;
  return `${table}\n... and ${plural(hidden, 'more outcome')}; --json lists all`;
}

export function formatOutcomes(outcomes: readonly (readonly [string, number])[]): string {
  const rows = outcomes.map(([bits, probability]) => [bits, figure(probability)]);
  return formatTable([['bits', 'probability'], ...rows], { leftAligned: 2 });
}

/** A column for each observable. */
export function formatExpectations(result: PackedResult): string {
  const rows = expectationRows(result).map(([name, values]) => [name, ...values.map(figure)]);
  return formatTable(rows, { leftAligned: 1 });
}

/** A row for each point, with its expectation values and their derivatives. */
export function formatSweepTable(
  points: readonly ParameterValues[],
  results: readonly PackedResult[],
): string {
  const names = [...new Set(points.flatMap((point) => Object.keys(point)))];
  // A point at which no shots branch is exact.
  const hasErrors = results.some(({ standardError }) => standardError !== undefined);
  const rowsOf = (result: PackedResult) => {
    const exact = hasErrors ? [result.expectation!].flat().map(() => 0) : undefined;
    return expectationRows({ ...result, standardError: result.standardError ?? exact });
  };
  const headings = rowsOf(results[0]).flatMap(([name, values]) =>
    values.map((_, at) => (values.length > 1 ? `${name}[${at + 1}]` : name)),
  );
  const rows = results.map((result, at) => [
    ...names.map((name) => String(points[at][name] ?? '')),
    ...rowsOf(result).flatMap(([, values]) => values.map(figure)),
  ]);
  return formatTable([[...names, ...headings], ...rows]);
}

type Row = [name: string, byObservable: number[]];

function expectationRows({ expectation = [], standardError, gradient = [] }: PackedResult): Row[] {
  const gradients = [gradient].flat();
  const derivatives = Object.keys(gradients[0] ?? {}).map((name): Row => [
    `d/d${name}`,
    gradients.map((each) => each[name]),
  ]);
  const errors: Row[] =
    standardError === undefined ? [] : [['standard error', [standardError].flat()]];
  return [['expectation', [expectation].flat()], ...errors, ...derivatives];
}
