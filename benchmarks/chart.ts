// Draws the circuits' times as bars: a panel for each report and basis, beside its fastest peer.

import type * as PlotLibrary from '@observablehq/plot';
import { ArgumentError } from '#internal/errors.js';
import { plural } from '#internal/wording.js';
import { START_NAMES, type Start } from './measure.js';
import type { Report } from './report.js';
import { meanSpeedUps, type CircuitRow } from './sections/circuits.js';
import { formatMs, groupBy } from './sections/section.js';
import type { BasisChoice } from './workloads.js';

const PANEL_WIDTH = 460;
const PANELS_ACROSS = 2;
const MARGIN = 16;
const LINE_HEIGHT = 19;
const BAR_HEIGHT = 14;
const GROUP_GAP = 9;
/** Of a label, roughly. */
const LETTER_WIDTH = 7.5;
const LONGEST_NAME = 20;
const INK = '#1f2328';
const FAINT_INK = '#59636e';
const COLOURS: Readonly<Record<Start | 'peer', string>> = {
  zero: '#0b5cc4',
  dense: '#79b2f2',
  peer: '#b4bac1',
};

/** One simulator from one start. */
interface Series {
  readonly label: string;
  readonly colour: string;
  readonly bars: readonly { circuit: string; ms: number; speedUp?: number }[];
}

interface Panel {
  readonly title: string;
  readonly subtitle: string;
  readonly series: readonly Series[];
}

/** An SVG image of the circuits in `bases`, or in every basis. */
export async function drawChart(
  reports: readonly Report[],
  bases?: readonly BasisChoice[],
): Promise<string> {
  const panels = reports.flatMap((report) =>
    groupBy(report.sections.circuits ?? [], (row) => row.basis)
      .filter(([{ basis }]) => bases?.includes(basis) ?? true)
      .map((rows) => panelOf(report, rows)),
  );
  if (panels.length === 0) {
    throw new ArgumentError('the chart shows the section circuits, and there are no such results.');
  }
  const [Plot, { parseHTML }] = await loadLibraries();
  const { document } = parseHTML('<html></html>') as { document: unknown };
  const across = Math.min(panels.length, PANELS_ACROSS);
  const panelHeight = Math.max(...panels.map((panel) => headHeight(panel) + barsHeight(panel)));
  const width = across * PANEL_WIDTH;
  const height = Math.ceil(panels.length / across) * (panelHeight + MARGIN);
  const drawn = panels.map((panel, position) => {
    const x = (position % across) * PANEL_WIDTH;
    const y = Math.floor(position / across) * (panelHeight + MARGIN);
    return `<g transform="translate(${x},${y})">${drawPanel(panel, Plot, document)}</g>`;
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"` +
      ` viewBox="0 0 ${width} ${height}" role="img">`,
    '<title>The time that each benchmark circuit takes; shorter is better</title>',
    // A page with a dark theme would hide the text.
    `<rect width="${width}" height="${height}" rx="6" fill="#fff"/>`,
    ...drawn,
    '</svg>',
  ].join('\n');
}

function loadLibraries() {
  return Promise.all([import('@observablehq/plot'), import('linkedom')]).catch((cause: unknown) => {
    throw new ArgumentError(
      'the chart needs @observablehq/plot and linkedom, which npm ci installs.\n' +
        '  Results that were saved with --json can be drawn elsewhere with --from.',
      { cause },
    );
  });
}

function panelOf({ qubits, placement, hardware }: Report, rows: readonly CircuitRow[]): Panel {
  const byStart = groupBy(rows, (row) => row.start);
  const speedUps = meanSpeedUps(rows);
  const peer = Object.keys(speedUps)
    .sort((a, b) => speedUps[a] - speedUps[b])
    .at(0);
  const series = byStart.map((group): Series => {
    const { start } = group[0];
    const mean = peer && `: ${meanSpeedUps(group)[peer].toFixed(1)}× as fast (geometric mean)`;
    return {
      label: `qsim from ${START_NAMES[start]}${mean ?? ''}`,
      colour: COLOURS[start],
      bars: group.map(({ circuit, ms, peers }) => ({
        circuit,
        ms,
        speedUp: peer === undefined ? undefined : peers[peer].speedUp,
      })),
    };
  });
  if (peer !== undefined) {
    const bars = byStart[0].map(({ circuit, peers }) => ({ circuit, ms: peers[peer].ms }));
    series.push({ label: `${peer} at its best gate fusion`, colour: COLOURS.peer, bars });
  }

  const { basis } = rows[0];
  const { backend, precision, shardDevices } = placement;
  const title = [
    backend === 'cuda' ? 'GPU' : 'CPU',
    `${rows.every((row) => row.qubits === qubits) ? '' : 'up to '}${qubits} qubits`,
    precision,
    ...(shardDevices.length > 1 ? [plural(shardDevices.length, 'shard')] : []),
    ...(basis === 'original' ? [] : [`transpiled to ${basis}`]),
  ];
  return { title: title.join(', '), subtitle: hardware, series };
}

function headHeight({ series }: Panel): number {
  return MARGIN + (2.5 + series.length) * LINE_HEIGHT;
}

function barsHeight({ series }: Panel): number {
  return series[0].bars.length * (series.length * BAR_HEIGHT + GROUP_GAP);
}

function shortened(name: string): string {
  return name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name;
}

function drawPanel(panel: Panel, Plot: typeof PlotLibrary, document: unknown): string {
  const { title, subtitle, series } = panel;
  const circuits = series[0].bars.map(({ circuit }) => circuit);
  const bars = series.flatMap(({ bars, ...rest }) => bars.map((bar) => ({ ...bar, ...rest })));
  const labelOf = ({ ms, speedUp }: Series['bars'][number]) =>
    `${formatMs(ms)} ms${speedUp === undefined ? '' : ` · ${speedUp.toFixed(1)}×`}`;
  const marginLeft =
    MARGIN + 8 + LETTER_WIDTH * Math.max(...circuits.map((name) => shortened(name).length));
  const marginTop = headHeight(panel);
  // The scale is the largest at which every bar leaves room for its label.
  const room = PANEL_WIDTH - marginLeft - MARGIN;
  const longest = Math.max(
    ...bars.map((bar) => (bar.ms * room) / (room - LETTER_WIDTH * labelOf(bar).length)),
  );

  const placed = { x: 'ms', y: 'label', fy: 'circuit' };
  const headLine = (text: string, line: number, options: PlotLibrary.TextOptions) =>
    Plot.text([text], {
      frameAnchor: 'top-left',
      facet: 'super',
      dx: MARGIN - marginLeft,
      dy: MARGIN + line * LINE_HEIGHT - marginTop,
      fontSize: 12,
      ...options,
    });
  const svg = Plot.plot({
    document,
    width: PANEL_WIDTH,
    height: marginTop + barsHeight(panel),
    ...{ marginTop, marginLeft, marginRight: MARGIN, marginBottom: 0 },
    x: { domain: [0, longest], axis: null },
    y: { domain: series.map(({ label }) => label), axis: null, padding: 0.1 },
    fy: { domain: circuits, label: null, paddingInner: 0.16, paddingOuter: 0 },
    color: { type: 'identity' },
    marks: [
      Plot.axisFy({
        anchor: 'left',
        fill: INK,
        fontSize: 13,
        tickPadding: 8,
        tickFormat: shortened,
      }),
      Plot.barX(bars, { ...placed, fill: 'colour' }),
      Plot.text(bars, {
        ...placed,
        text: labelOf,
        textAnchor: 'start',
        dx: 5,
        fontSize: 11,
        fill: ({ colour }: Series) => (colour === COLOURS.peer ? FAINT_INK : INK),
      }),
      headLine(title, 0, { fontSize: 16, fontWeight: 'bold', fill: INK }),
      headLine(subtitle, 1.1, { fill: FAINT_INK }),
      ...series.flatMap(({ label, colour }, position) => [
        headLine('■', 2.2 + position, { fill: colour }),
        headLine(label, 2.2 + position, { fill: INK, dx: MARGIN + 16 - marginLeft }),
      ]),
    ],
  }) as { outerHTML: string };
  return svg.outerHTML;
}
