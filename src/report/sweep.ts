// The expectation values of a sweep, as curves and as a table.

import type { ParameterValues } from '../circuit/parameters/binding.js';
import { clipped } from '../draw/lettering.js';
import { markup, type Content } from '../draw/markup.js';
import type { PackedResult } from '../methods/results.js';
import { plural } from '../wording.js';
import { showCurves } from './curves.js';
import { MAX_OBSERVABLES, nameObservable } from './expectations.js';
import { noteRest } from './outcomes.js';
import { MAX_ROWS, aligned, figure, hue, swatch, table, whole } from './parts.js';
import type { Heading } from './parts.js';

const MAX_PARAMETERS = 6;

/** A sweep's points and their results, one for one. */
export interface Sweep {
  readonly points: readonly ParameterValues[];
  readonly results: readonly PackedResult[];
  readonly observables: readonly string[];
}

export function showSweep(sweep: Sweep): Content {
  const { points, results, observables } = sweep;
  const names = Object.keys(points[0]);
  const varied = names.filter((name) => points.some((point) => point[name] !== points[0][name]));
  const curves = observables
    .slice(0, MAX_OBSERVABLES)
    .map((_, at) => results.map(({ expectation }) => [expectation!].flat()[at]));
  const legend = curves.map(
    (_, at) =>
      markup`<li>${swatch(hue(at))}${curves.length > 1 && `${at + 1}: `}<code>${nameObservable(observables[at], 60)}</code></li>`,
  );
  const parameters = [...new Set([...varied, ...names])];
  const places = varied.length === 1 ? points.map((point) => Number(point[varied[0]])) : undefined;
  const against = places ? `against ${clipped(varied[0], 60)}` : 'in the order run';
  return [
    showCurves(
      `The expectation value at ${plural(points.length, 'point')}, ${against}.`,
      curves,
      places,
    ),
    markup`<ul class="legend">${legend}</ul>\n`,
    showTable(sweep, parameters.slice(0, MAX_PARAMETERS), curves),
    noteRest(points.length - MAX_ROWS, 'more row'),
    noteRest(parameters.length - MAX_PARAMETERS, 'more parameter'),
    noteRest(observables.length - curves.length, 'more observable'),
  ];
}

function showTable(
  { points, results }: Sweep,
  parameters: readonly string[],
  curves: readonly number[][],
): Content {
  const [{ gradient }] = results;
  const hasErrors = results.some(({ standardError }) => standardError !== undefined);
  const columns: [Heading[0], (point: number) => Content][] = parameters.map((name) => [
    clipped(name, 30),
    (point) => figure(Number(points[point][name]), 10),
  ]);
  curves.forEach((values, at) => {
    const suffix = curves.length > 1 ? ` ${at + 1}` : '';
    columns.push([`Expectation${suffix}`, (point) => aligned(values[point])]);
    if (hasErrors) {
      columns.push([
        `Standard error${suffix}`,
        (point) => aligned([results[point].standardError ?? []].flat()[at] ?? 0),
      ]);
    }
    for (const name of parameters.filter(
      (each) => gradient && Object.hasOwn([gradient].flat()[at], each),
    )) {
      columns.push([
        `d/d${clipped(name, 30)}${suffix}`,
        (point) => aligned([results[point].gradient!].flat()[at][name]),
      ]);
    }
  });
  return table(
    'The points of the sweep',
    [['Point', 'name'], ...columns.map(([text]): Heading => [text, 'number'])],
    points
      .slice(0, MAX_ROWS)
      .map((_, point) => [whole(point + 1), ...columns.map(([, cellAt]) => cellAt(point))]),
  );
}
