// A run as one HTML page, which has no script and refers to nothing outside itself.

import type { Circuit } from '../circuit/circuit.js';
import type { ParameterValues } from '../circuit/parameters/binding.js';
import type { Span } from '../control/timeline.js';
import { draw } from '../draw/draw.js';
import { clipped } from '../draw/lettering.js';
import { Markup, markup, type Content } from '../draw/markup.js';
import type { PackedResult } from '../methods/results.js';
import { basename, sha256 } from '../platform/index.js';
import { formatBytes, plural } from '../wording.js';
import { showExpectations, showGradients } from './expectations.js';
import {
  noteRest,
  showAmplitudes,
  showCounts,
  showMostLikely,
  showOutput,
  showProbabilities,
} from './outcomes.js';
import { duration, figure, folded, note, scrolling, section, whole } from './parts.js';
import { showDensityMatrix } from './reduced-state.js';
import { describePlaces, showShards } from './shards.js';
import { showSnapshots } from './snapshots.js';
import { STYLE } from './style.js';
import { showSweep } from './sweep.js';
import { showTimeline } from './timeline.js';

const [MAX_GATES, MAX_QUBITS] = [500, 40];
const MAX_PICTURE_LENGTH = 150_000;
/** The points of a sweep whose outputs are shown in full. */
const MAX_POINTS = 8;
const MAX_OUTPUTS = 16;

/** What a report tells of. */
export interface ReportContents {
  /** The name of the program. */
  readonly file: string;
  /** The words after `qsim`. */
  readonly command: readonly string[];
  readonly circuit: Circuit;
  /** One, or one for each of `points`. */
  readonly results: readonly PackedResult[];
  readonly points?: readonly ParameterValues[];
  /** The seed of the whole call. */
  readonly seed: number;
  /** The text of each observable, and the qubits whose probabilities were asked for. */
  readonly observables?: readonly string[];
  readonly probabilityQubits?: readonly number[];
  /** What the run said on stderr about its placement or its noise. */
  readonly notices?: readonly string[];
  readonly spans: readonly Span[];
}

export function renderReport(report: ReportContents): string {
  const { file, command, circuit, results, notices = [], spans } = report;
  const name = basename(file);
  const styleHash = btoa(String.fromCharCode(...sha256(STYLE)));
  const policy = `default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'`;
  const sections = [
    showResults(report),
    section('Circuit', scrolling('Circuit', pictureOf(circuit))),
    section('Shards', showShards(results[0].shards)),
    section('Timeline', showTimeline(spans, results)),
  ];
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${name} · qsim</title>
<style>${new Markup(STYLE)}</style>
</head>
<body>
<main>
<header>
<h1>${name}</h1>
<p class="note"><code>${clipped(['qsim', ...command.map(quoted)].join(' '), 400)}</code></p>
${notices.map((notice) => note(`Note: ${notice}`))}${showFacts(report)}
</header>
${sections}</main>
</body>
</html>
`.source;
}

/** Gates that each need a column of many wires make a long picture, so fewer of them are shown. */
function pictureOf(circuit: Circuit, maxGates = MAX_GATES): Markup {
  const svg = draw(circuit, { format: 'svg', maxGates, maxQubits: MAX_QUBITS });
  const isSmall = svg.length <= MAX_PICTURE_LENGTH || maxGates < 10;
  return isSmall ? new Markup(svg) : pictureOf(circuit, Math.floor(maxGates / 5));
}

/** A word as a shell needs it. */
function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

function showFacts({ results, points, seed }: ReportContents): Markup {
  const [{ qubits, precision, shards, method }] = results;
  const shots = results.find((result) => result.shots !== undefined)?.shots;
  const total = (of: (result: PackedResult) => number) =>
    results.reduce((sum, result) => sum + of(result), 0);
  const fact = (name: string, value: string, detail?: string) =>
    markup`<div><dt>${name}</dt><dd>${value}${detail && markup`<small>${detail}</small>`}</dd></div>`;
  const bytes = shards.reduce((sum, shard) => sum + shard.bytes, 0);
  const facts = [
    fact('Qubits', whole(qubits), `in ${precision}`),
    fact(
      method === 'density-matrix' ? 'Density matrix' : 'State',
      formatBytes(bytes),
      describePlaces(shards),
    ),
    points && fact('Points', whole(points.length)),
    shots !== undefined && fact('Shots', whole(shots), `seed ${seed}`),
    fact(
      'Passes',
      whole(total(({ stats }) => stats.passes)),
      `and ${plural(
        total(({ stats }) => stats.exchanges),
        'exchange',
      )}`,
    ),
    fact('Time', duration(total(({ timings }) => timings.totalMs))),
  ];
  return markup`<dl class="facts">${facts}</dl>`;
}

function showResults(report: ReportContents): Content {
  const { results, points, observables = [] } = report;
  if (!points)
    return outputsOf(results[0], report).map(([title, content]) => section(title, content));
  const shown = points.slice(0, MAX_POINTS).map((point, at) => {
    const values = Object.entries(point).map(([name, value]) => `${name} = ${String(value)}`);
    const outputs = outputsOf(results[at], report).map(
      ([title, content]) => markup`<h3>${title}</h3>${content}`,
    );
    return folded(clipped(`Point ${at + 1}: ${values.join(', ')}`, 200), outputs);
  });
  const isAllInTable = outputsOf(results[0], report).every(([title]) => title === 'Expectation');
  return [
    observables.length > 0 && section('Sweep', showSweep({ points, results, observables })),
    !isAllInTable &&
      section('Point by point', shown, noteRest(points.length - shown.length, 'more point')),
  ];
}

function outputsOf(
  result: PackedResult,
  { observables = [], probabilityQubits = [] }: ReportContents,
) {
  const { counts, amplitudes, probabilities, mostLikely, expectation, gradient, qubits } = result;
  const { densityMatrix, entropy, snapshots } = result;
  const outputs: [title: string, content: Content][] = [
    ...Object.entries(result.outputs ?? {})
      .slice(0, MAX_OUTPUTS)
      .map(([name, values]): [string, Content] => [
        `Output ${clipped(name, 60)}`,
        showOutput(values),
      ]),
    ['Counts', counts && showCounts(counts)],
    ['Probabilities', probabilities && showProbabilities(probabilities, probabilityQubits)],
    ['Likeliest outcomes', mostLikely && showMostLikely(mostLikely)],
    ['Amplitudes', amplitudes && showAmplitudes(amplitudes, qubits)],
    ['Density matrix', densityMatrix && showDensityMatrix(densityMatrix)],
    ['Entropy', entropy !== undefined && markup`<p>${figure(entropy, 10)} bits</p>`],
    ['Snapshots', snapshots && showSnapshots(snapshots)],
    ['Expectation', expectation !== undefined && showExpectations(result, observables)],
    ['Gradient', gradient && showGradients(result, observables)],
  ];
  return outputs.filter(([, content]) => content);
}
