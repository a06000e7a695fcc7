// Curves of some values against one axis.

import { markup, type Content } from '../draw/markup.js';
import { chart, figure, hue, part, whole } from './parts.js';

/** Up to this many points are dotted on a curve. */
const MAX_DOTS = 64;
/** A curve keeps the lowest and the highest value in each of this many strips. */
const STRIPS = 500;

/** Each curve has a value at each of the `places`, which by default are 1, 2, 3, ... */
export function showCurves(
  description: string,
  curves: readonly number[][],
  places?: readonly number[],
): Content {
  const xs = places ?? curves[0].map((_, at) => at + 1);
  const [across, up] = [new Scale(xs), new Scale(curves.flat())];
  const order = [...xs.keys()].sort((a, b) => xs[a] - xs[b]);
  const marks = curves.map((values, curve) => {
    const points = order.map((at) => ({
      at,
      x: across.shareOf(xs[at]),
      y: 1 - up.shareOf(values[at]),
    }));
    const path = thinned(points).map(({ x, y }) => markup`${1000 * x},${1000 * y} `);
    const dots = (points.length <= MAX_DOTS ? points : []).map(
      ({ at, x, y }) =>
        markup`<circle cx="${part(x)}" cy="${part(y)}" r="3"><title>${figure(xs[at])}: ${figure(values[at])}</title></circle>`,
    );
    return markup`<g class="${hue(curve)}"><svg viewBox="0 0 1000 1000" preserveAspectRatio="none"><polyline points="${path}"/></svg>${dots}</g>`;
  });
  return chart(description, marks, {
    across:
      places === undefined
        ? ['1', '', whole(xs.length)]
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
