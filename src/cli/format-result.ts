import type { ParameterValues } from '../circuit/parameters.js';
import { AMPLITUDE_BYTES } from '../devices/precision.js';
import type { RunResult } from '../simulate/run.js';
import { formatBytes, plural } from '../wording.js';
import {
  formatExpectations,
  formatOutcomes,
  formatProbabilities,
  formatSweepTable,
} from './format-readings.js';
import { formatTable } from './table.js';

const MOST_ROWS = 32;
const BAR_WIDTH = 40;
const PARTIAL_BLOCKS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];

/** A result for people to read: a section for each output, and a line on place and time. */
export function formatResult(result: RunResult): string {
  return [...formatOutputs(result), formatSummary(result)].join('\n\n');
}

/** Expectation values alone make one table. Other outputs come point by point. */
export function formatSweep(points: readonly ParameterValues[], results: RunResult[]): string {
  const [first] = results;
  const totalMs = results.reduce((sum, { timings }) => sum + timings.totalMs, 0);
  const summary = formatSummary({ ...first, timings: { ...first.timings, totalMs } });
  const sections =
    first.expectation !== undefined && formatOutputs(first).length === 1
      ? [formatSweepTable(points, results)]
      : results.map((result, at) => {
          const values = Object.entries(points[at]).map(([name, value]) => `${name}=${value}`);
          return `${values.join(' ')}\n${formatOutputs(result).join('\n\n')}`;
        });
  return [...sections, `${plural(points.length, 'point')}; ${summary}`].join('\n\n');
}

function formatOutputs(result: RunResult): string[] {
  const { counts, amplitudes, probabilities, mostLikely, expectation, qubits } = result;
  return [
    counts && formatHistogram(counts),
    amplitudes && formatAmplitudes(amplitudes, qubits),
    probabilities && formatProbabilities(probabilities),
    mostLikely && formatOutcomes(mostLikely),
    expectation === undefined ? undefined : formatExpectations(result),
  ].filter((section) => section !== undefined);
}

/** Outcomes in order of their keys or, if they are too many to show, the most frequent first. */
function formatHistogram(counts: Readonly<Record<string, number>>): string {
  const outcomes = Object.entries(counts).sort(([a], [b]) => (a < b ? -1 : 1));
  if (outcomes.length > MOST_ROWS) outcomes.sort(([, a], [, b]) => b - a);
  const [shown, hidden] = [outcomes.slice(0, MOST_ROWS), outcomes.slice(MOST_ROWS)];
  const shotsOf = (part: typeof outcomes) => part.reduce((sum, [, count]) => sum + count, 0);
  const shots = shotsOf(outcomes);
  const percent = (count: number) => `${((100 * count) / shots).toFixed(1)}%`;
  const highest = Math.max(...shown.map(([, count]) => count));

  const lines = shown.map(([key, count]) =>
    [
      key,
      String(count).padStart(String(highest).length),
      percent(count).padStart(6),
      formatBar(count / highest),
    ].join('  '),
  );
  if (hidden.length > 0) {
    lines.push(
      `... and ${plural(hidden.length, 'more outcome')} with ${percent(shotsOf(hidden))} ` +
        'of the shots; --json lists all',
    );
  }
  return lines.join('\n');
}

function formatBar(share: number): string {
  const eighths = Math.max(Math.round(share * BAR_WIDTH * 8), 1);
  return '█'.repeat(Math.floor(eighths / 8)) + PARTIAL_BLOCKS[eighths % 8];
}

function formatAmplitudes(
  amplitudes: NonNullable<RunResult['amplitudes']>,
  qubits: number,
): string {
  const figure = (value: number) => (value === 0 ? '0' : value.toPrecision(7));
  const rows = [
    ['index', 'bits', 're', 'im', 'probability'],
    ...amplitudes.map(([index, re, im]) => [
      String(index),
      BigInt(index).toString(2).padStart(qubits, '0'),
      ...[re, im, re * re + im * im].map(figure),
    ]),
  ];
  return formatTable(rows);
}

function formatSummary(result: RunResult): string {
  const { qubits, precision, shards, shots, seed, timings } = result;
  const bytes = shards.reduce((sum, shard) => sum + shard.bytes, 0);
  const devices = [...new Set(shards.map((shard) => shard.device))].join(', ');
  const ranks = shards.at(-1)!.rank + 1;
  const { totalMs } = timings;
  const stored = Math.log2(bytes / AMPLITUDE_BYTES[precision]) - (result.gradient ? 1 : 0);
  const held = stored < qubits ? `, ${stored} of them stored,` : '';
  return [
    `${plural(qubits, 'qubit')}${held} in ${precision} (${formatBytes(bytes)}), ` +
      `${plural(shards.length, 'shard')} on ${devices}${ranks > 1 ? ` of ${ranks} ranks` : ''}`,
    ...(shots === undefined ? [] : [`${plural(shots, 'shot')}, seed ${seed}`]),
    totalMs < 1000 ? `${totalMs.toFixed(1)} ms` : `${(totalMs / 1000).toFixed(2)} s`,
  ].join('; ');
}
