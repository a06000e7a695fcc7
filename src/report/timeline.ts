// When the devices were busy: a lane for each kind of work, and the sums.

import type { Span } from '../control/timeline.js';
import { markup, type Content } from '../draw/markup.js';
import type { PackedResult } from '../methods/results.js';
import { formatBytes, plural } from '../wording.js';
import { axis, duration, note, part, swatch, table, whole } from './parts.js';

/** Spans that are closer together than the whole run divided by this are drawn as one. */
const SLICES = 400;

const LANES = [
  { kind: 'pass', name: 'Passes', colour: 'hue0' },
  { kind: 'exchange', name: 'Exchanges', colour: 'hue1' },
  { kind: 'read', name: 'Reads', colour: 'hue2' },
] as const;

export function showTimeline(spans: readonly Span[], results: readonly PackedResult[]): Content {
  const total = (name: keyof PackedResult['timings']) =>
    results.reduce((sum, { timings }) => sum + timings[name], 0);
  const endMs = spans.reduce(
    (end, span) => Math.max(end, span.endMs),
    total('totalMs') - total('parseMs'),
  );
  const lanes = LANES.map((lane) => ({
    ...lane,
    spans: spans.filter(({ kind }) => kind === lane.kind),
  }));
  const tracks = lanes.map(({ name, colour, spans }) => {
    const blocks = coarsened(spans, endMs / SLICES).map((span) => showSpan(span, endMs));
    return markup`<span>${name}</span><svg class="${colour}" role="img" aria-label="${name} over time">${blocks}</svg>\n`;
  });
  const rows = lanes.map(({ kind, name, colour, spans }) => {
    const { count = 0, busyMs = 0, bytes = 0 } = spans.length > 0 ? spans.reduce(joined) : {};
    return [
      markup`${swatch(colour)}${name}`,
      whole(count),
      duration(busyMs),
      kind === 'exchange' && formatBytes(bytes),
    ];
  });
  return [
    note(
      'A pass takes the state through many gates, an exchange moves it between shards or to and from host memory, and a read samples, measures or saves it. Exchanges run beside passes where they can. A read includes the passes that serve it. A paler block was busy for less of its length.',
    ),
    markup`<figure class="lanes">${tracks}${axis(['0', duration(endMs / 2), duration(endMs)])}</figure>\n`,
    table(
      'Work by kind',
      [
        ['Work', 'name'],
        ['Count', 'number'],
        ['Busy for', 'number'],
        ['Moved', 'number'],
      ],
      rows,
    ),
    note(
      `Before the run, reading the program took ${duration(total('parseMs'))}. Then allocating took ${duration(total('allocateMs'))}, ` +
        `planning and simulating ${duration(total('simulateMs'))}, and sampling and reading ${duration(total('sampleMs'))}.`,
    ),
  ];
}

function showSpan({ startMs, endMs, busyMs, count, bytes }: Span, runMs: number): Content {
  const width = Math.min(Math.max((endMs - startMs) / runMs || 0, 1 / SLICES / 1.5), 1);
  const start = Math.min(startMs / runMs || 0, 1 - width);
  const density = endMs > startMs ? Math.min(busyMs / (endMs - startMs), 1) : 1;
  const title = [
    `From ${duration(startMs)}, busy for ${duration(busyMs)}`,
    count > 1 && `in ${plural(count, 'part')}`,
    bytes > 0 && `moving ${formatBytes(bytes)}`,
  ];
  return markup`<rect x="${part(start)}" width="${part(width)}" height="100%" opacity="${0.3 + 0.7 * density}"><title>${title.filter(Boolean).join(' ')}</title></rect>`;
}

/** Joins each span to the one before it if that started less than `sliceMs` earlier. */
function coarsened(spans: readonly Span[], sliceMs: number): Span[] {
  const coarse: Span[] = [];
  for (const span of spans) {
    const isClose = coarse.length > 0 && span.startMs - coarse.at(-1)!.startMs <= sliceMs;
    coarse.push(isClose ? joined(coarse.pop()!, span) : span);
  }
  return coarse;
}

function joined(first: Span, second: Span): Span {
  return {
    kind: first.kind,
    startMs: first.startMs,
    endMs: Math.max(first.endMs, second.endMs),
    busyMs: first.busyMs + second.busyMs,
    count: first.count + second.count,
    bytes: first.bytes + second.bytes,
  };
}
