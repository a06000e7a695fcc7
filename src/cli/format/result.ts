import type { ParameterValues } from '../../circuit/parameters/binding.js';
import type { PackedResult, SnapshotResult, StateOutputs } from '../../methods/results.js';
import { histogramOf, type Histogram } from '../../methods/shots/counts.js';
import { AMPLITUDE_BYTES } from '../../placement/precision.js';
import { isHostShard } from '../../placement/types.js';
import { describeValue, formatBytes, largest, plural } from '../../wording.js';
import {
  formatDensityMatrix,
  formatEntropy,
  formatExpectations,
  formatOutcomes,
  formatProbabilities,
  formatSnapshotTable,
  formatSweepTable,
} from './state-outputs.js';
import { formatTable } from './table.js';

const MAX_ROWS = 32;
const BAR_WIDTH = 40;
const PARTIAL_BLOCKS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];

/**
 * A result for people to read: a section for each output, and a line on place and time. `hasBits`
 * says whether the program has any. If not, its classical outputs are shown in place of its qubits.
 */
export function formatResult(result: PackedResult, hasBits = true): string {
  return [...formatOutputs(result, hasBits), formatSummary(result)].join('\n\n');
}

/** Expectation values alone make one table. Other outputs come point by point. */
export function* formatSweep(
  points: readonly ParameterValues[],
  results: readonly PackedResult[],
  seed: number,
  hasBits = true,
): Generator<string> {
  const [first] = results;
  if (first.expectation !== undefined && formatOutputs(first, hasBits).length === 1) {
    yield `${formatSweepTable(points, results)}\n\n`;
  } else {
    for (const [at, result] of results.entries()) {
      const values = Object.entries(points[at]).map(([name, value]) => `${name}=${String(value)}`);
      const ownSeed = result.seed === undefined ? '' : ` (seed ${result.seed})`;
      yield `${values.join(' ')}${ownSeed}\n${formatOutputs(result, hasBits).join('\n\n')}\n\n`;
    }
  }
  const totalMs = results.reduce((sum, { timings }) => sum + timings.totalMs, 0);
  const shots = results.find((result) => result.shots !== undefined)?.shots;
  const whole = { ...first, shots, seed, timings: { ...first.timings, totalMs } };
  yield `${plural(points.length, 'point')}; ${formatSummary(whole)}`;
}

function formatOutputs(result: PackedResult, hasBits: boolean): string[] {
  const { counts, outputs, memory, snapshots = {}, qubits } = result;
  const classical = Object.entries(outputs ?? {}).map(([name, shotsByValue]) => {
    const values = Object.entries(shotsByValue).sort(([a], [b]) => Number(a) - Number(b) || 0);
    return `${name}\n${formatHistogram(histogramOf(values))}`;
  });
  return [
    ...classical,
    counts && (hasBits || !outputs) ? formatHistogram(counts) : undefined,
    memory && formatMemory(memory),
    ...Object.entries(snapshots).flatMap(([label, entries]) =>
      formatSnapshots(label, entries, qubits),
    ),
    ...formatReadings(result, qubits),
  ].filter((section) => section !== undefined);
}

function formatReadings(readings: StateOutputs, qubits: number): string[] {
  const { amplitudes, probabilities, mostLikely, densityMatrix, entropy, expectation } = readings;
  return [
    amplitudes && formatAmplitudes(amplitudes, qubits),
    probabilities && formatProbabilities(probabilities),
    mostLikely && formatOutcomes(mostLikely),
    densityMatrix && formatDensityMatrix(densityMatrix),
    entropy === undefined ? undefined : formatEntropy(entropy),
    expectation === undefined ? undefined : formatExpectations(readings),
  ].filter((section) => section !== undefined);
}

function formatMemory(memory: readonly string[]): string {
  const hidden = memory.length - MAX_ROWS;
  const rest = hidden > 0 ? [`... and ${plural(hidden, 'more shot')}; --json lists all`] : [];
  return ['shot by shot', ...memory.slice(0, MAX_ROWS), ...rest].join('\n');
}

/** Single numbers make one table, with a row for each passing. Other outputs come passing by passing. */
function formatSnapshots(
  label: string,
  entries: readonly SnapshotResult[],
  qubits: number,
): string[] {
  const title = `snapshot ${describeValue(label)}`;
  const shown = entries.slice(0, MAX_ROWS);
  const hidden = entries.length - shown.length;
  const rest = hidden > 0 ? `\n... and ${plural(hidden, 'more passing')}; --json lists all` : '';
  const others = shown.flatMap(({ amplitudes, probabilities, densityMatrix }, at) =>
    formatReadings({ amplitudes, probabilities, densityMatrix }, qubits).map(
      (text) => `${title}, passing ${at + 1}\n${text}`,
    ),
  );
  return [`${title}\n${formatSnapshotTable(shown)}${rest}`, ...others];
}

/** Outcomes in their order or, if they are too many to show, the most frequent first. */
function formatHistogram(histogram: Histogram): string {
  const { size } = histogram;
  const weights = Array.from({ length: size }, (_, at) => histogram.shotsAt(at));
  const places = size > MAX_ROWS ? largest(weights, MAX_ROWS) : [...weights.keys()];
  const shown = places.map((at) => ({ key: histogram.keyAt(at), count: weights[at] }));
  const shots = weights.reduce((sum, count) => sum + count, 0);
  const percent = (count: number) => `${((100 * count) / shots).toFixed(1)}%`;
  const highest = Math.max(...shown.map(({ count }) => count));
  const keyWidth = Math.max(...shown.map(({ key }) => key.length));

  const lines = shown.map(({ key, count }) =>
    [
      key.padStart(keyWidth),
      String(count).padStart(String(highest).length),
      percent(count).padStart(6),
      formatBar(count / highest),
    ].join('  '),
  );
  if (size > shown.length) {
    const hidden = shown.reduce((rest, { count }) => rest - count, shots);
    lines.push(
      `... and ${plural(size - shown.length, 'more outcome')} with ${percent(hidden)} ` +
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
  amplitudes: NonNullable<PackedResult['amplitudes']>,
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

function formatSummary(result: PackedResult): string {
  const { qubits, precision, shards, shots, seed, timings } = result;
  const bytes = shards.reduce((sum, shard) => sum + shard.bytes, 0);
  const devices = [...new Set(shards.map((shard) => shard.device))].join(', ');
  const ranks = shards.at(-1)!.rank + 1;
  const inHost = shards.filter(isHostShard).length;
  const { totalMs } = timings;
  const [wires, isDense] = [
    Math.log2(bytes / AMPLITUDE_BYTES[precision]),
    result.method === 'density-matrix',
  ];
  const stored = isDense ? wires / 2 : wires - (result.gradient ? 1 : 0);
  const held = stored < qubits ? `, ${stored} of them stored,` : '';
  return [
    `${plural(qubits, 'qubit')}${held}${isDense ? ' as a density matrix' : ''} in ${precision} (${formatBytes(bytes)}), ` +
      `${plural(shards.length, 'shard')} on ${result.backend === 'wasm' ? 'wasm' : devices}${ranks > 1 ? ` of ${ranks} ranks` : ''}` +
      (inHost > 0 ? `, ${inHost} of them in host memory` : ''),
    ...(shots === undefined ? [] : [`${plural(shots, 'shot')}, seed ${seed}`]),
    totalMs < 1000 ? `${totalMs.toFixed(1)} ms` : `${(totalMs / 1000).toFixed(2)} s`,
  ].join('; ');
}
