// Expectation values and their gradients.

import { clipped } from '../draw/lettering.js';
import { markup, type Content } from '../draw/markup.js';
import type { PackedResult } from '../methods/results.js';
import { largest } from '../wording.js';
import { noteRest } from './outcomes.js';
import { MAX_ROWS, aligned, bar, figure, note, table, type Heading } from './parts.js';

/** The most observables that get a table or a curve of their own. */
export const MAX_OBSERVABLES = 8;

/** An observable's text on one short line. */
export function nameObservable(text: string, most = 120): string {
  return clipped(text.trim().replace(/\s+/g, ' '), most);
}

export function showExpectations(
  { expectation = [], standardError }: PackedResult,
  observables: readonly string[],
): Content {
  const values = [expectation].flat();
  const errors = standardError === undefined ? undefined : [standardError].flat();
  const headings: Heading[] = [
    ['Observable', 'code'],
    ['Expectation', 'number'],
  ];
  if (errors) headings.push(['Standard error', 'number']);
  const rows = values
    .slice(0, MAX_ROWS)
    .map((value, at) => [
      nameObservable(observables[at]),
      figure(value, 10),
      ...(errors ? [figure(errors[at], 3)] : []),
    ]);
  return [
    table('Expectation values', headings, rows),
    noteRest(values.length - rows.length, 'more observable'),
  ];
}

export function showGradients(
  { gradient = [] }: PackedResult,
  observables: readonly string[],
): Content {
  const gradients = [gradient].flat();
  const shown = gradients
    .slice(0, MAX_OBSERVABLES)
    .map((each, at) => [
      gradients.length > 1 && markup`<h3><code>${nameObservable(observables[at])}</code></h3>`,
      showGradient(Object.entries(each)),
    ]);
  return [shown, noteRest(gradients.length - shown.length, 'more gradient')];
}

function showGradient(all: readonly [name: string, derivative: number][]): Content {
  if (all.length === 0) return note('The program has no real inputs.');
  const sizes = all.map(([, derivative]) => Math.abs(derivative));
  const steepest = largest(sizes, MAX_ROWS);
  const scale = sizes[steepest[0]] || 1;
  const shown = all.length > MAX_ROWS ? steepest.map((at) => all[at]) : all;
  const rows = shown.map(([name, derivative]) => [
    clipped(name, 60),
    bar(0.5, 0.5 + derivative / scale / 2, derivative < 0 ? 'hue1' : 'hue0'),
    aligned(derivative),
  ]);
  return [
    table(
      'Derivatives',
      [
        ['Parameter', 'code'],
        ['', 'chart'],
        ['Derivative', 'number'],
      ],
      rows,
    ),
    noteRest(all.length - shown.length, 'smaller derivative'),
  ];
}
