// Probabilities, reduced states, expectation values, gradients and sweeps, for people to read.

import type { ParameterValues } from '../../circuit/parameters/binding.js';
import type { PackedResult, SnapshotResult, StateOutputs } from '../../methods/results.js';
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

/** Of a large one, the top left corner. */
export function formatDensityMatrix(matrix: NonNullable<StateOutputs['densityMatrix']>): string {
  const SHOWN = 8;
  const part = (value: number) => Math.abs(value).toFixed(6);
  const sign = (value: number, plus: string) => (value < 0 && Number(part(value)) > 0 ? '-' : plus);
  const rows = matrix
    .slice(0, SHOWN)
    .map((row) =>
      row
        .slice(0, SHOWN)
        .map(([re, im]) => `${sign(re, '')}${part(re)}${sign(im, '+')}${part(im)}i`),
    );
  const rest =
    matrix.length > SHOWN ? `\n... of ${matrix.length} rows and columns; --json lists all` : '';
  return `density matrix\n${formatTable(rows, { leftAligned: 0 })}${rest}`;
}

export function formatEntropy(entropy: number): string {
  return `entropy  ${figure(Number(entropy.toFixed(12)))} bits`;
}

/** The single numbers of each passing of a label. */
export function formatSnapshotTable(entries: readonly SnapshotResult[]): string {
  const cells = entries.map((entry, at) => {
    const values =
      entry.expectation === undefined ? [] : expectationRows(entry).flatMap(namedValues);
    const entropy: [string, number][] =
      entry.entropy === undefined ? [] : [['entropy', Number(entry.entropy.toFixed(12))]];
    return new Map<string, number>([
      ['passing', at + 1],
      ['share', entry.share],
      ...values,
      ...entropy,
    ]);
  });
  const headings = [...new Set(cells.flatMap((row) => [...row.keys()]))];
  return formatTable([
    headings,
    ...cells.map((row) => headings.map((name) => (row.has(name) ? figure(row.get(name)!) : ''))),
  ]);
}

/** A column for each observable. */
export function formatExpectations(result: StateOutputs): string {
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
  const headings = rowsOf(results[0])
    .flatMap(namedValues)
    .map(([name]) => name);
  const rows = results.map((result, at) => [
    ...names.map((name) => String(points[at][name] ?? '')),
    ...rowsOf(result).flatMap(([, values]) => values.map(figure)),
  ]);
  return formatTable([[...names, ...headings], ...rows]);
}

type Row = [name: string, byObservable: number[]];

function namedValues([name, values]: Row): [name: string, value: number][] {
  return values.map((value, at) => [values.length > 1 ? `${name}[${at + 1}]` : name, value]);
}

function expectationRows({ expectation = [], standardError, gradient = [] }: StateOutputs): Row[] {
  const gradients = [gradient].flat();
  const derivatives = Object.keys(gradients[0] ?? {}).map((name): Row => [
    `d/d${name}`,
    gradients.map((each) => each[name]),
  ]);
  const errors: Row[] =
    standardError === undefined ? [] : [['standard error', [standardError].flat()]];
  return [['expectation', [expectation].flat()], ...errors, ...derivatives];
}
