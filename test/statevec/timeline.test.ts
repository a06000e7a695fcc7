import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Circuit } from '../../src/circuit/circuit.js';
import { Timeline, type Span, type SpanKind } from '../../src/control/timeline.js';
import { monotonicMs } from '../../src/platform/process.js';
import { simulate } from '../support/internals.js';
import { range, seededRandom } from '../support/random.js';

function total(
  spans: readonly Span[],
  kind: SpanKind,
  field: 'count' | 'bytes' | 'busyMs',
): number {
  return spans.reduce((sum, span) => sum + (span.kind === kind ? span[field] : 0), 0);
}

it('has every pass and exchange of a run, one after another', async () => {
  const circuit = new Circuit(16);
  for (const layer of range(6)) {
    for (const qubit of range(16)) circuit.rx(layer + 1, qubit).cx(qubit, (qubit + 5) % 16);
  }
  const startedAt = monotonicMs();
  const timeline = new Timeline();
  const options = { shards: 4, shots: 10, observable: 'X15 Z0' };
  const { stats } = await simulate(circuit, options, { timeline });
  const { spans } = timeline;
  expect(stats.exchanges).toBeGreaterThan(1);
  expect({
    passes: total(spans, 'pass', 'count'),
    exchanges: total(spans, 'exchange', 'count'),
    exchangedBytes: total(spans, 'exchange', 'bytes'),
  }).toEqual(stats);
  expect(total(spans, 'read', 'count')).toBe(1);
  const times = spans.flatMap(({ kind, startMs, endMs }) =>
    kind === 'read' ? [] : [startMs, endMs],
  );
  const bounded = [0, ...times, monotonicMs() - startedAt];
  expect(bounded).toEqual(bounded.toSorted((a, b) => a - b));
});

it('keeps few spans of any number of steps, and loses none of their totals', () => {
  const property = fc.property(fc.nat(), fc.integer({ min: 1, max: 50_000 }), (seed, steps) => {
    const random = seededRandom(seed);
    const timeline = new Timeline();
    let [now, busyMs] = [monotonicMs(), 0];
    for (let step = 0; step < steps; step++) {
      const duration = 10 ** (4 * random() - 3);
      now += duration + random();
      busyMs += duration;
      timeline.add('exchange', now - duration, now, 8);
    }
    const { spans } = timeline;
    expect(spans.length).toBeLessThanOrEqual(1024);
    expect(spans.length).toBeGreaterThanOrEqual(Math.min(steps, 200));
    expect(total(spans, 'exchange', 'count')).toBe(steps);
    expect(total(spans, 'exchange', 'bytes')).toBe(8 * steps);
    expect(total(spans, 'exchange', 'busyMs')).toBeCloseTo(busyMs, 2);
  });
  fc.assert(property, { seed: 1, numRuns: 20 });
});

it('joins the times of slices and shards that are at work at once', () => {
  const timeline = new Timeline();
  const origin = monotonicMs();
  const rows = [
    [0, 1, 4],
    [0, 2, 3],
    [1, 2, 9],
    [0, 3, 5],
    [0, 7, 8],
  ].flatMap(([kind, start, end]) => [kind, origin + start, origin + end]);
  timeline.addWork('pass', Float64Array.from(rows), 3);
  timeline.addWork('exchange', Float64Array.from(rows), 1, 64);
  const found = timeline.spans.map(({ kind, busyMs, count, bytes }) => [
    kind,
    Math.round(busyMs),
    count,
    bytes,
  ]);
  expect(found).toEqual([
    ['pass', 4, 2, 0],
    ['exchange', 7, 1, 64],
    ['pass', 1, 1, 0],
  ]);
});
