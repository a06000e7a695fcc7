// The expectation values of a sweep, as curves and as a table.

import type { ParameterValues } from '../circuit/parameters/binding.js';
import { clipped } from '../draw/lettering.js';
import { markup, type Content } from '../draw/markup.js';
import type { PackedResult } from '../methods/method.js';
import { plural } from '../wording.js';
import { MAX_OBSERVABLES, nameObservable } from './expectations.js';
import { noteRest } from './outcomes.js';
import { MAX_ROWS, aligned, chart, figure, hue, part, swatch, table, whole } from './parts.js';
import type { Heading } from './parts.js';

const MAX_PARAMETERS = 6;
/** Up to this many points are dotted on a curve. */
const MAX_DOTS = 64;
/** A curve keeps the lowest and the highest value in each of this many strips. */
const STRIPS = 500;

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
  return [
    showCurves(curves, points, varied.length === 1 ? varied[0] : undefined),
    markup`<ul class="legend">${legend}</ul>\n`,
    showTable(sweep, parameters.slice(0, MAX_PARAMETERS), curves),
    noteRest(points.length - MAX_ROWS, 'more row'),
    noteRest(parameters.length - MAX_PARAMETERS, 'more parameter'),
    noteRest(observables.length - curves.length, 'more observable'),
  ];
}

/** Against the parameter `by`, or else against the number of the point. */
function showCurves(curves: readonly number[][], points: Sweep['points'], by?: string): Content {
  const xs = points.map((point, at) => (by === undefined ? at + 1 : Number(point[by])));
  const [across, up] = [new Scale(xs), new Scale(curves.flat())];
  const order = [...xs.keys()].sort((a, b) => xs[a] - xs[b]);
  const marks = curves.map((values, curve) => {
    const places = order.map((at) => ({
      at,
      x: across.shareOf(xs[at]),
      y: 1 - up.shareOf(values[at]),
    }));
    const path = thinned(places).map(({ x, y }) => markup`${1000 * x},${1000 * y} `);
    const dots = (places.length <= MAX_DOTS ? places : []).map(
      ({ at, x, y }) =>
        markup`<circle cx="${part(x)}" cy="${part(y)}" r="3"><title>${figure(xs[at])}: ${figure(values[at])}</title></circle>`,
    );
    return markup`<g class="${hue(curve)}"><svg viewBox="0 0 1000 1000" preserveAspectRatio="none"><polyline points="${path}"/></svg>${dots}</g>`;
  });
  const against = by === undefined ? 'in the order run' : `against ${clipped(by, 60)}`;
  return chart(`The expectation value at ${plural(points.length, 'point')}, ${against}.`, marks, {
    across:
      by === undefined
        ? ['1', '', whole(points.length)]
        : [across.labelAt(0), across.labelAt(0.5), across.labelAt(1)],
    down: [up.labelAt(1), up.labelAt(0.5), up.labelAt(0)],
  });
}

/** Few enough places to draw, with every peak and trough that a screen could show. */
function thinned<Place extends { x: number; y: number }>(
  places: readonly Place[],
): readonly Place[] {
  if (places.length <= 2 * STRIPS) return places;
  const strips = new Map<number, { low: Place; high: Place }>();
  for (const place of places) {
    const strip = Math.floor(place.x * STRIPS);
    const { low = place, high = place } = strips.get(strip) ?? {};
    strips.set(strip, {
      low: place.y < low.y ? place : low,
      high: place.y > high.y ? place : high,
    });
  }
  return [...strips.values()].flatMap(({ low, high }) =>
    low.x < high.x ? [low, high] : [high, low],
  );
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

/** An axis that holds all of some values. */
class Scale {
  private readonly low: number;
  private readonly high: number;

  constructor(values: readonly number[]) {
    const low = values.reduce((least, value) => Math.min(least, value));
    const high = values.reduce((most, value) => Math.max(most, value));
    // Rounding noise is not stretched into a curve.
    const size = Math.max(Math.abs(low), Math.abs(high));
    const margin = high - low > 1e-12 * size ? 0 : size / 2 || 1;
    [this.low, this.high] = [low - margin, high + margin];
  }

  shareOf(value: number): number {
    return (value / 2 - this.low / 2) / (this.high / 2 - this.low / 2);
  }

  /** With as many digits as tell the ends apart. */
  labelAt(share: number): string {
    const [value, range] = [this.low * (1 - share) + this.high * share, this.high - this.low];
    if (Math.abs(value) < 1e-4 * range && range < Infinity) return '0';
    return figure(value, 4 + Math.max(0, Math.floor(Math.log10(Math.abs(value) / range))));
  }
}
