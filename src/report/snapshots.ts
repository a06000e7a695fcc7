// Snapshots over time: a chart for each kind of number that they read.

import { clipped } from '../draw/lettering.js';
import { markup, type Content } from '../draw/markup.js';
import type { SnapshotResult } from '../methods/results.js';
import { plural } from '../wording.js';
import { showCurves } from './curves.js';
import { MAX_OBSERVABLES } from './expectations.js';
import { noteRest } from './outcomes.js';
import { MAX_ROWS, aligned, hue, percent, swatch, table, whole, type Heading } from './parts.js';

const MAX_LABELS = 8;

type Passing = readonly [label: string, entry: SnapshotResult];

/** The numbers of one kind in a snapshot, and what each is called. */
const KINDS: readonly {
  title: string;
  valuesOf(entry: SnapshotResult): number[];
  nameOf(at: number, count: number): string;
}[] = [
  {
    title: 'Expectation',
    valuesOf: ({ expectation = [] }) => [expectation].flat(),
    nameOf: (at, count) => (count > 1 ? `Expectation ${at + 1}` : 'Expectation'),
  },
  { title: 'Entropy', valuesOf: ({ entropy = [] }) => [entropy].flat(), nameOf: () => 'Entropy' },
  {
    title: 'Probability',
    valuesOf: ({ probabilities = [] }) => probabilities,
    nameOf: (at, count) => `P(${at.toString(2).padStart(Math.log2(count), '0')})`,
  },
  {
    title: 'Squared amplitude',
    valuesOf: ({ amplitudes = [] }) => amplitudes.map(([, re, im]) => re * re + im * im),
    nameOf: (at) => `|amplitude ${at + 1}|²`,
  },
  {
    title: 'Purity',
    valuesOf: ({ densityMatrix }) =>
      densityMatrix
        ? [densityMatrix.flat().reduce((sum, [re, im]) => sum + re * re + im * im, 0)]
        : [],
    nameOf: () => 'Purity',
  },
];

/** A label that is passed several times is a series of its own. All the others together are one. */
export function showSnapshots(snapshots: Readonly<Record<string, SnapshotResult[]>>): Content {
  const labels = Object.entries(snapshots).map(([label, entries]) =>
    entries.map((entry): Passing => [label, entry]),
  );
  const [repeated, singles] = [
    labels.filter(({ length }) => length > 1),
    labels.filter(({ length }) => length === 1).flat(),
  ];
  return [
    singles.length > 0 && showSeries(singles),
    repeated
      .slice(0, MAX_LABELS)
      .map(
        (series) => markup`<h3><code>${clipped(series[0][0], 60)}</code></h3>${showSeries(series)}`,
      ),
    noteRest(repeated.length - MAX_LABELS, 'more label'),
  ];
}

function showSeries(series: readonly Passing[]): Content {
  const columns: { name: string; cells: (number | undefined)[] }[] = [];
  const charts = KINDS.map((kind) => {
    const rows = series.map(([, entry]) => kind.valuesOf(entry));
    const count = rows.reduce((most, { length }) => Math.max(most, length), 0);
    const own = Array.from({ length: Math.min(count, MAX_OBSERVABLES) }, (_, at) => ({
      name: kind.nameOf(at, count),
      cells: rows.map((row) => (row.length === count ? row[at] : undefined)),
    }));
    columns.push(...own);
    const places = [...rows.keys()].filter((at) => count > 0 && rows[at].length === count);
    if (places.length < 2) return undefined;
    const curves = own.map(({ cells }) => places.map((at) => cells[at]!));
    return [
      showCurves(
        `${kind.title} at ${plural(places.length, 'snapshot')}, in the order taken.`,
        curves,
        places.length < rows.length ? places.map((at) => at + 1) : undefined,
      ),
      count > 1 &&
        markup`<ul class="legend">${own.map(({ name }, at) => markup`<li>${swatch(hue(at))}${name}</li>`)}</ul>\n`,
      noteRest(count - own.length, 'more curve'),
    ];
  });
  const headings: Heading[] = [
    ['Snapshot', 'name'],
    ['Label', 'code'],
    ['Share', 'number'],
    ...columns.map(({ name }): Heading => [name, 'number']),
  ];
  const rows = series
    .slice(0, MAX_ROWS)
    .map(([label, { share }], at) => [
      whole(at + 1),
      clipped(label, 60),
      percent(share),
      ...columns.map(({ cells }) => cells[at] !== undefined && aligned(cells[at])),
    ]);
  return [
    charts,
    table('The snapshots', headings, rows),
    noteRest(series.length - rows.length, 'more row'),
  ];
}
