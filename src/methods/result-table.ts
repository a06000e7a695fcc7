// What a method has found for all the points of a request, in flat arrays with the point as the first axis.

import { titleOfPoint } from '../circuit/parameters/points.js';
import { ArgumentError, LimitError, OutOfMemoryError, about } from '../errors.js';
import { surveyHost } from '../platform/index.js';
import type { IndexedAmplitude, LikelyOutcome } from '../statevec/observe/outcomes.js';
import { formatBytes, plural } from '../wording.js';
import { toMicrosecond, type OutputCounts, type PackedResult, type RunResult } from './method.js';
import { DEFAULT_SHOTS, type RunRequest } from './request.js';
import type { Histogram } from './shots/counts.js';
import type { ShotMeans } from './shots/means.js';
import { seedOfPoint } from './shots/random.js';

/** Where so many points ran, and what they took together. */
export interface Cost extends Pick<
  RunResult,
  'precision' | 'backend' | 'shards' | 'stats' | 'timings'
> {
  readonly count: number;
}

/** The most numbers of one array. */
const MAX_NUMBERS = 2 ** 32;
/** Fewer numbers are allocated without a look at the machine. */
const FEW_NUMBERS = 2 ** 23;
const NO_NUMBERS = new Float64Array(0);

export class ResultTable {
  /** The request's, or among ranks that of rank 0. */
  seed: number;
  readonly expectation: Float64Array;
  /** NaN where the shots cannot branch. */
  readonly standardError: Float64Array;
  readonly gradient: Float64Array;
  readonly probabilities: Float64Array;
  readonly amplitudes: Float64Array;
  readonly states: Float64Array;
  readonly mostLikely: LikelyOutcome[][] = [];
  readonly counts: Histogram[] = [];
  readonly outputs: (OutputCounts | undefined)[] = [];
  /** In the order of the points. */
  readonly costs: Cost[] = [];

  constructor(readonly request: RunRequest) {
    const { circuit, points, outputs } = request;
    const observables = outputs.observables.length;
    const { gradient = [], weights, probabilities, amplitudes = [], states } = outputs;
    this.seed = request.seed;
    this.states = allocate('states', points.count, states ? 2 * 2 ** circuit.qubits : 0);
    this.probabilities = allocate(
      'probabilities',
      points.count,
      probabilities ? 2 ** probabilities.length : 0,
    );
    this.amplitudes = allocate('amplitudes', points.count, 2 * amplitudes.length);
    this.gradient = allocate(
      'gradient',
      points.count,
      gradient.length * (weights ? 1 : observables),
    );
    this.expectation = allocate('expectation', points.count, observables);
    this.standardError = allocate('standardError', points.count, observables).fill(NaN);
  }

  /** One point's part of one of the arrays. */
  rowOf(array: Float64Array, point: number): Float64Array {
    const width = array.length / this.request.points.count;
    return array.subarray(point * width, (point + 1) * width);
  }

  /** Sets a point's expectation values to their means over its shots. */
  setMeans(point: number, { means, squares, shots }: ShotMeans, couldBranch: boolean): void {
    if (couldBranch && shots < 2 && means.length > 0) {
      throw new ArgumentError(
        'the shots branch, so an expectation value is their mean, and its standard error needs ' +
          'at least 2 of them. Ask for more shots.',
      );
    }
    means.forEach((mean, at) => {
      this.expectation[point * means.length + at] = mean;
      if (couldBranch)
        this.standardError[point * means.length + at] = Math.sqrt(
          squares[at] / (shots - 1) / shots,
        );
    });
  }

  /** Each point's result, as `run` gives it. */
  *results(): Generator<PackedResult> {
    let point = 0;
    for (const cost of this.costs) {
      const { count, stats, timings } = cost;
      const each = {
        count: 1,
        precision: cost.precision,
        backend: cost.backend,
        shards: cost.shards,
        stats: mapValues(stats, (total) => total / count),
        timings: mapValues(timings, (total) => toMicrosecond(total / count)),
      };
      for (const end = point + count; point < end; point++) yield this.resultAt(point, each);
    }
  }

  /** The same error, which now says which of several points or circuits it is about. */
  blame(point: number, error: unknown): unknown {
    const { title, points } = this.request;
    return title === undefined && points.count === 1
      ? error
      : about(title ?? titleOfPoint(point), error);
  }

  private resultAt(
    point: number,
    { precision, backend, shards, stats, timings }: Cost,
  ): PackedResult {
    const { circuit, outputs, shots } = this.request;
    const observables = outputs.observables.length;
    const shaped = <Value>(valueOf: (place: number) => Value) =>
      outputs.areSeveral
        ? outputs.observables.map((_, at) => valueOf(point * observables + at))
        : valueOf(point);
    const isMean = observables > 0 && !Number.isNaN(this.standardError[point * observables]);
    const result: Partial<PackedResult> = { qubits: circuit.qubits, precision, backend };
    if (isMean || shots)
      Object.assign(result, { seed: seedOfPoint(this.seed, point), shots: shots ?? DEFAULT_SHOTS });
    if (shots) result.counts = this.counts[point];
    if (this.outputs[point]) result.outputs = this.outputs[point];
    if (outputs.amplitudes) {
      const row = this.rowOf(this.amplitudes, point);
      result.amplitudes = outputs.amplitudes.map((index, at): IndexedAmplitude => [
        index > 2n ** 53n ? String(index) : Number(index),
        row[2 * at],
        row[2 * at + 1],
      ]);
    }
    if (outputs.probabilities)
      result.probabilities = Array.from(this.rowOf(this.probabilities, point));
    if (outputs.mostLikely) result.mostLikely = this.mostLikely[point];
    if (observables > 0) result.expectation = shaped((place) => this.expectation[place]);
    if (isMean) result.standardError = shaped((place) => this.standardError[place]);
    const names = outputs.gradient;
    if (names) {
      result.gradient = shaped((place) =>
        Object.fromEntries(
          names.map((name, at) => [name, this.gradient[place * names.length + at]]),
        ),
      );
    }
    result.shards = shards.map((shard) => ({ ...shard }));
    result.stats = { ...stats };
    result.timings = { ...timings };
    return result as PackedResult;
  }
}

export function mapValues<Numbers extends object>(
  numbers: Numbers,
  map: (value: number, name: keyof Numbers) => number,
): Numbers {
  const mapped = { ...numbers };
  for (const name in mapped)
    mapped[name] = map(numbers[name] as number, name) as Numbers[typeof name];
  return mapped;
}

function allocate(name: string, points: number, width: number): Float64Array {
  const numbers = points * width;
  if (!(numbers > FEW_NUMBERS)) return numbers > 0 ? new Float64Array(numbers) : NO_NUMBERS;
  const what = `\`${name}\` of ${plural(points, 'point')}`;
  const remedy = '\n  Ask for fewer points or fewer outputs in each call.';
  if (numbers >= MAX_NUMBERS)
    throw new LimitError(`${what} would pass the limit of 2^32 numbers.${remedy}`);
  const { freeBytes } = surveyHost();
  if (8 * numbers <= freeBytes) return new Float64Array(numbers);
  throw new OutOfMemoryError(
    `${what} would take ${formatBytes(8 * numbers)}; the host has ${formatBytes(freeBytes)} free.${remedy}`,
  );
}
