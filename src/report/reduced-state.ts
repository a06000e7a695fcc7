import type { Content } from '../draw/markup.js';
import type { StateOutputs } from '../methods/results.js';
import { noteRest } from './outcomes.js';
import { table, type Heading } from './parts.js';

const MAX_SIZE = 8;

/** Of a large one, the top left corner. */
export function showDensityMatrix(matrix: NonNullable<StateOutputs['densityMatrix']>): Content {
  const shown = matrix.slice(0, MAX_SIZE).map((row) => row.slice(0, MAX_SIZE));
  const bits = (at: number) => at.toString(2).padStart(Math.log2(matrix.length), '0');
  const rounded = (value: number) => Number(value.toFixed(5)) + 0;
  const entry = ([re, im]: number[]) =>
    `${rounded(re)}${rounded(im) === 0 ? '' : ` ${im < 0 ? '−' : '+'} ${Math.abs(rounded(im))}i`}`;
  const headings: Heading[] = [
    ['Row', 'code'],
    ...shown.map((_, at): Heading => [bits(at), 'number']),
  ];
  return [
    table(
      'The density matrix',
      headings,
      shown.map((row, at) => [bits(at), ...row.map(entry)]),
    ),
    noteRest(matrix.length - shown.length, 'more row'),
  ];
}
