import fc from 'fast-check';
import { parseHTML } from 'linkedom';
import { describe, expect, it } from 'vitest';
import { renderReport, type ReportContents } from '../../src/report/report.js';
import { manyShards, manySpans, reportWith, resultWith } from './runs.js';

/** What one section of a report's page says. */
function sectionOf(title: string, fields: Partial<ReportContents>) {
  const { document } = parseHTML(renderReport(reportWith(fields)));
  const section = [...document.querySelectorAll('section')].find(
    (each) => each.querySelector('h2')!.textContent === title,
  )!;
  const all = (selector: string) => [...section.querySelectorAll(selector)];
  return {
    text: section.textContent,
    rows: all('tbody tr').map((row) =>
      [...row.children].map((cell) => cell.textContent).filter(Boolean),
    ),
    values: (selector: string, attribute: string) =>
      all(selector).map((element) => parseFloat(element.getAttribute(attribute) ?? '')),
    texts: (selector: string) => all(selector).map((element) => element.textContent),
  };
}

const countsSection = (counts: Record<string, number>) =>
  sectionOf('Counts', { results: [resultWith({ counts })] });

describe('counts', () => {
  it('come in the order of their keys, with bars in proportion', () => {
    const { rows, values } = countsSection({ '11': 250, '10': 1, '00': 1000 });
    expect(rows).toEqual([
      ['00', '1,000', '79.9%'],
      ['10', '1', '0.08%'],
      ['11', '250', '20.0%'],
    ]);
    expect(values('.bar rect', 'width')).toEqual([100, 0.3, 25]);
  });

  it('that are many give the largest, the number of the rest, and an overview of all', () => {
    const entry = fc.tuple(fc.nat(2 ** 12 - 1), fc.integer({ min: 1, max: 999 }));
    const entries = fc.uniqueArray(entry, {
      minLength: 33,
      maxLength: 300,
      size: 'max',
      selector: ([index]) => index,
    });
    const property = fc.property(entries, fc.constantFrom('', '00 ', '1'), (drawn, start) => {
      const bitsOf = (index: number) => index.toString(2).padStart(12, '0');
      const outcomes: [number, number][] = [
        ...drawn.filter(([index]) => index % 4095),
        [0, 1],
        [4095, 1],
      ];
      const counts = Object.fromEntries(
        outcomes.map(([index, count]) => [start + bitsOf(index), count]),
      );
      const { rows, text, values } = countsSection(counts);

      const largest = Object.values(counts).sort((a, b) => b - a);
      expect(rows.map(([, count]) => Number(count))).toEqual(largest.slice(0, 16));
      expect(rows.map(([key]) => counts[key])).toEqual(largest.slice(0, 16));
      expect(text).toContain(`Not shown: ${outcomes.length - 16} more outcomes`);

      const groups = new Array<number>(128).fill(0);
      for (const [index, count] of outcomes) groups[index >> 5] += count;
      const heights = values('.plot rect', 'height');
      const seen = new Array<number>(128).fill(0);
      values('.plot rect', 'x').forEach((x, at) => (seen[Math.floor(x * 1.28)] = heights[at]));
      const errors = groups.map((count, at) =>
        Math.abs(seen[at] - (100 * count) / Math.max(...groups)),
      );
      expect(Math.max(...errors)).toBeLessThan(0.51);
    });
    fc.assert(property, { seed: 8, numRuns: 15 });
  });
});

describe('other outputs', () => {
  it('are each shown with what was asked', () => {
    const result = resultWith({
      probabilities: [0.25, 0.75, 0, 0],
      mostLikely: [['01', 0.75]],
      amplitudes: [[2, 0.6, -0.8]],
      expectation: [-1.5, 0.25],
      standardError: [0.01, 0.02],
      gradient: [
        { a: 2, b: -1 },
        { a: 0, b: 0 },
      ],
    });
    const fields = {
      results: [result],
      observables: ['Z0\n+ Z1', 'X0'],
      probabilityQubits: [3, 1],
    };
    const probabilities = sectionOf('Probabilities', fields);
    expect(probabilities.text).toContain('qubits 1, 3');
    expect(probabilities.rows[1]).toEqual(['01', '0.7500000', '75.0%']);
    expect(sectionOf('Likeliest outcomes', fields).rows).toEqual([['01', '0.7500000', '75.0%']]);
    expect(sectionOf('Amplitudes', fields).rows).toEqual([
      ['2', '10', '0.6000000', '-0.8000000', '1.0000000'],
    ]);
    expect(sectionOf('Expectation', fields).rows).toEqual([
      ['Z0 + Z1', '-1.5', '0.01'],
      ['X0', '0.25', '0.02'],
    ]);
    const gradient = sectionOf('Gradient', fields);
    expect(gradient.rows.slice(0, 2)).toEqual([
      ['a', '2.0000000'],
      ['b', '-1.0000000'],
    ]);
    expect(gradient.values('.bar rect', 'x')).toEqual([50, 25, 50, 50]);
    expect(gradient.values('.bar rect', 'width')).toEqual([50, 25, 0, 0]);
  });
});

describe('a sweep', () => {
  const sweepOf = (pairs: readonly (readonly [number, number])[]) => ({
    points: pairs.map(([theta]) => ({ fixed: 1, theta })),
    results: pairs.map(([, expectation]) => resultWith({ expectation })),
    observables: ['Z0'],
  });

  it('is a curve against the one parameter that varies', () => {
    const { rows, values, texts } = sectionOf(
      'Sweep',
      sweepOf([
        [4, -1],
        [0, 1],
        [1, 0],
      ]),
    );
    expect(values('circle', 'cx')).toEqual([0, 25, 100]);
    expect(values('circle', 'cy')).toEqual([0, 50, 100]);
    expect(texts('.axis span')).toEqual(['1', '0', '-1', '0', '2', '4']);
    expect(rows[0]).toEqual(['1', '4', '1', '-1.0000000']);
  });

  it('of one point, or of equal values, is level', () => {
    expect(sectionOf('Sweep', sweepOf([[0, 0]])).values('circle', 'cy')).toEqual([50]);
    expect(
      sectionOf(
        'Sweep',
        sweepOf([
          [0, 1],
          [1, 1 + 1e-15],
        ]),
      ).values('circle', 'cy'),
    ).toEqual([50, 50]);
  });

  it('of very many points stays small, and keeps a lone peak', () => {
    const pairs = Array.from({ length: 20_001 }, (_, at) => [at, at === 12_340 ? 1 : 0] as const);
    const page = renderReport(reportWith(sweepOf(pairs)));
    expect(page.length).toBeLessThan(50_000);
    expect(page).toContain(' 617,0 ');
    expect(page).toContain('Not shown: 19,969 more rows');
  });

  it('shows other outputs point by point', () => {
    const points = Array.from({ length: 10 }, (_, theta) => ({ theta }));
    const results = points.map(({ theta }) => resultWith({ counts: { '0': theta + 1 } }));
    const { rows, text, texts } = sectionOf('Point by point', { points, results });
    expect(texts('summary')[2]).toBe('Point 3: theta = 2');
    expect(rows[2]).toEqual(['0', '3', '100.0%']);
    expect(text).toContain('Not shown: 2 more points');
  });
});

describe('shards', () => {
  it('are all accounted for, with their device, rank and size', () => {
    const { rows, text } = sectionOf('Shards', {
      results: [resultWith({ shards: manyShards(4096, 64) })],
    });
    expect(text).toContain('4,096 shards on the GPUs of 64 ranks');
    expect(rows).toEqual(
      Array.from({ length: 64 }, (_, rank) => [
        `${64 * rank} to ${64 * rank + 63}`,
        `cuda:${rank % 8}`,
        `${rank}`,
        '1 GiB',
        '64 GiB',
      ]),
    );
  });
});

describe('the timeline', () => {
  it('puts each span at its time', () => {
    const { values } = sectionOf('Timeline', {
      spans: manySpans(4),
      results: [resultWith({ timings: { ...resultWith().timings, totalMs: 11 } })],
    });
    expect(values('.hue0 rect', 'x')).toEqual([0, 40]);
    expect(values('.hue1 rect', 'x')).toEqual([20, 60]);
    expect(values('rect', 'width')).toEqual([10, 10, 10, 10]);
  });

  it('draws thousands of spans as hundreds, and keeps their sums', () => {
    const { rows, values } = sectionOf('Timeline', { spans: manySpans(8192) });
    expect(values('rect', 'x').length).toBeLessThanOrEqual(800);
    expect(rows).toEqual([
      ['Passes', '4,096', '4.1 s'],
      ['Exchanges', '4,096', '4.1 s', '4 MiB'],
      ['Reads', '0', '0 ms'],
    ]);
  });
});

it('plots snapshots over time, and keeps their labels as text', () => {
  const entries = [0, 0.5, 2].map((entropy, at) => ({
    entropy,
    expectation: [1 - at, at],
    share: 1 / (at + 1),
  }));
  const snapshots = {
    '<b>step</b>': entries,
    first: [{ probabilities: [1, 0], share: 1 }],
    last: [{ probabilities: [0.25, 0.75], share: 1 }],
  };
  const { texts, rows } = sectionOf('Snapshots', { results: [resultWith({ snapshots })] });
  expect(texts('figcaption').map((text) => text.split(',')[0])).toEqual([
    'Probability at 2 snapshots',
    'Expectation at 3 snapshots',
    'Entropy at 3 snapshots',
  ]);
  expect(texts('circle title').slice(-3)).toEqual(['1: 0', '2: 0.5', '3: 2']);
  expect(rows.at(-1)).toEqual([
    '3',
    '<b>step</b>',
    '33.3%',
    '-1.0000000',
    '2.0000000',
    '2.0000000',
  ]);
});
