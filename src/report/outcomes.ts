// Counts, probabilities and amplitudes: a bar for each of a few, and an overview of many.

import { markup, type Content, type Markup } from '../draw/markup.js';
import type { PackedResult } from '../methods/results.js';
import type { Histogram } from '../methods/shots/counts.js';
import { largest, plural } from '../wording.js';
import {
  MAX_ROWS,
  aligned,
  bar,
  chart,
  note,
  part,
  percent,
  shortBits,
  table,
  whole,
} from './parts.js';
import type { Heading } from './parts.js';

/** An overview has a column for each value of this many bits. */
const OVERVIEW_BITS = 7;
const ROWS_BELOW_OVERVIEW = 16;

/** Outcomes in any order, with keys of one length, and their counts or probabilities. */
interface Distribution {
  readonly weights: readonly number[];
  readonly keyAt: (position: number) => string;
}

export function showCounts(counts: Histogram): Content {
  const weights = Array.from({ length: counts.size }, (_, at) => counts.shotsAt(at));
  const shots = sum(weights);
  return [
    note(
      `${plural(shots, 'shot')} gave ${plural(counts.size, 'different outcome')}. Bit 0 is on the right.`,
    ),
    showDistribution({ weights, keyAt: (at) => counts.keyAt(at) }, 'Shots', whole),
  ];
}

/** The shots by value of one of a program's classical outputs. */
export function showOutput(shotsByValue: Readonly<Record<string, number>>): Content {
  const values = Object.entries(shotsByValue);
  const weights = values.map(([, shots]) => shots);
  const shown = largest(weights, MAX_ROWS).sort((a, b) => a - b);
  return [
    barTable(
      shown.map((at) => values[at]),
      sum(weights),
      'Shots',
      whole,
    ),
    noteRest(values.length - shown.length, 'more value'),
  ];
}

export function showProbabilities(weights: readonly number[], qubits: readonly number[]): Content {
  const keyAt = (at: number) => at.toString(2).padStart(qubits.length, '0');
  return [
    note(
      `From left to right, the bits are those of qubit${qubits.length === 1 ? '' : 's'} ${qubits.toReversed().join(', ')}.`,
    ),
    showDistribution({ weights, keyAt }, 'Probability', aligned),
  ];
}

export function showMostLikely(outcomes: NonNullable<PackedResult['mostLikely']>): Content {
  const shown = outcomes.slice(0, MAX_ROWS);
  return [
    note('Qubit 0 is on the right.'),
    barTable(shown, 1, 'Probability', aligned),
    noteRest(outcomes.length - shown.length, 'more outcome'),
  ];
}

export function showAmplitudes(
  amplitudes: NonNullable<PackedResult['amplitudes']>,
  qubits: number,
): Content {
  const shown = amplitudes.slice(0, MAX_ROWS);
  const highest = Math.max(...shown.map(([, re, im]) => re * re + im * im)) || 1;
  const headings: Heading[] = [
    ['Index', 'code'],
    ['Bits', 'code'],
    ['Real', 'number'],
    ['Imaginary', 'number'],
    ['Probability', 'number'],
    ['', 'chart'],
  ];
  const rows = shown.map(([index, re, im]) => [
    shortBits(String(index)),
    shortBits(BigInt(index).toString(2).padStart(qubits, '0')),
    ...[re, im, re * re + im * im].map(aligned),
    bar(0, (re * re + im * im) / highest),
  ]);
  return [
    table('Amplitudes', headings, rows),
    noteRest(amplitudes.length - shown.length, 'more amplitude'),
  ];
}

export function noteRest(count: number, noun: string): Content {
  return count > 0 && note(`Not shown: ${plural(count, noun)}. --json lists all.`);
}

/** A few outcomes come in the order of their keys. Of many, the table has the largest. */
function showDistribution(
  distribution: Distribution,
  measure: string,
  format: (weight: number) => string,
): Content {
  const { weights, keyAt } = distribution;
  const total = sum(weights);
  const areFew = weights.length <= MAX_ROWS;
  const shown = largest(weights, areFew ? MAX_ROWS : ROWS_BELOW_OVERVIEW).map(
    (at) => [keyAt(at), weights[at]] as const,
  );
  if (areFew)
    return barTable(
      shown.sort(([a], [b]) => (a < b ? -1 : 1)),
      total,
      measure,
      format,
    );
  const rest = Math.max(1 - sum(shown.map(([, weight]) => weight)) / total, 0);
  return [
    showOverview(distribution, total),
    barTable(shown, total, measure, format),
    note(
      `The table has the ${shown.length} largest. Not shown: ${plural(weights.length - shown.length, 'more outcome')}, ` +
        `with ${percent(rest)} of the total. --json lists all.`,
    ),
  ];
}

function barTable(
  outcomes: readonly (readonly [string, number])[],
  total: number,
  measure: string,
  format: (weight: number) => string,
): Markup {
  const highest = Math.max(...outcomes.map(([, weight]) => weight)) || 1;
  return table(
    `${measure} by outcome`,
    [
      ['Outcome', 'code'],
      ['', 'chart'],
      [measure, 'number'],
      ['Share', 'number'],
    ],
    outcomes.map(([key, weight]) => [
      shortBits(key),
      bar(0, weight / highest),
      format(weight),
      percent(weight / total),
    ]),
  );
}

/** Every outcome, grouped by the first few bits in which the keys may differ. */
function showOverview({ weights, keyAt }: Distribution, total: number): Markup {
  const first = keyAt(0);
  let shared = first.length;
  for (let at = 1; at < weights.length && shared > 0; at++) {
    const key = keyAt(at);
    while (!key.startsWith(first.slice(0, shared))) shared--;
  }
  const places: number[] = [];
  for (let place = shared; place < first.length && places.length < OVERVIEW_BITS; place++) {
    if (first[place] !== ' ') places.push(place);
  }
  const shares = new Array<number>(2 ** places.length).fill(0);
  weights.forEach((weight, at) => {
    const key = keyAt(at);
    shares[places.reduce((group, place) => 2 * group + (key[place] === '1' ? 1 : 0), 0)] +=
      weight / total;
  });

  const isGrouped = places.at(-1)! < first.length - 1;
  const nameOf = (group: number) =>
    (shared > 0 ? '…' : '') +
    group.toString(2).padStart(places.length, '0') +
    (isGrouped ? '…' : '');
  const highest = Math.max(...shares);
  const columns = shares.map((share, group) => {
    const height = Math.max(share / highest, 0.005);
    return (
      share > 0 &&
      markup`<rect class="hue0" x="${part((group + 0.08) / shares.length)}" y="${part(1 - height)}" width="${part(0.84 / shares.length)}" height="${part(height)}"><title>${nameOf(group)}: ${percent(share)}</title></rect>`
    );
  });
  const description =
    `The share of all ${plural(weights.length, 'outcome')}` +
    (isGrouped ? `, grouped by their first ${places.length} bits` : '') +
    (shared > 0
      ? ` after ${shortBits(first.slice(0, shared)).trim()}, with which they all start.`
      : '.');
  return chart(description, columns, {
    across: [nameOf(0), nameOf(shares.length / 2), nameOf(shares.length - 1)],
    down: [percent(highest), percent(highest / 2), '0%'],
  });
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
