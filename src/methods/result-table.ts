// What a method has found for all the points of a request, in flat arrays with the point as the first axis.

import { titleOfPoint } from '../circuit/parameters/points.js';
import { ArgumentError, LimitError, OutOfMemoryError, about } from '../errors.js';
import { surveyHost } from '../platform/index.js';
import { toRows } from '../circuit/user-matrix.js';
import { indexedAmplitudes, type LikelyOutcome } from '../statevec/observe/outcomes.js';
import { noStats } from '../statevec/stats.js';
import { formatBytes, plural } from '../wording.js';
import { METHOD_NAMES, toMicrosecond } from './results.js';
import type { MethodName, OutputCounts, PackedResult, RunResult } from './results.js';
import type { ReadingMeans } from './readings/means.js';
import { DEFAULT_SHOTS, type RunRequest } from './request.js';
import type { Histogram } from './shots/counts.js';
import { standardErrorOf, type ShotMeans } from './shots/means.js';
import { shuffledKeys } from './shots/memory.js';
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
  readonly densityMatrix: Float64Array;
  readonly entropy: Float64Array;
  readonly snapshots: NonNullable<RunResult['snapshots']>[] = [];
  readonly mostLikely: LikelyOutcome[][] = [];
  readonly counts: Histogram[] = [];
  readonly outputs: (OutputCounts | undefined)[] = [];
  /** In the order of the points. */
  readonly costs: Cost[] = [];
  private readonly methods: Uint8Array;

  constructor(readonly request: RunRequest) {
    const { circuit, points, outputs } = request;
    const observables = outputs.observables.length;
    const {
      gradient = [],
      weights,
      probabilities,
      amplitudes = [],
      states,
      densityMatrix,
    } = outputs;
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
    this.standardError = allocate('standardError', points.count, observables).fill(
      request.hasIdleChance ? 0 : NaN,
    );
    this.densityMatrix = allocate(
      'densityMatrix',
      points.count,
      densityMatrix ? 2 * 4 ** densityMatrix.length : 0,
    );
    this.entropy = allocate('entropy', points.count, outputs.entropy ? 1 : 0);
    this.methods = new Uint8Array(points.count);
  }

  /** One point's part of one of the arrays. */
  rowOf(array: Float64Array, point: number): Float64Array {
    const width = array.length / this.request.points.count;
    return array.subarray(point * width, (point + 1) * width);
  }

  /** Sets a point's expectation values to their means over its shots. */
  setMeans(point: number, all: ShotMeans, couldBranch: boolean): void {
    const { means, shots } = all;
    if (couldBranch && shots < 2 && means.length > 0) {
      throw new ArgumentError(
        'the shots branch, so an expectation value is their mean, and its standard error needs ' +
          'at least 2 of them. Ask for more shots.',
      );
    }
    if (couldBranch) this.setMethod(point, 'trajectories');
    means.forEach((mean, at) => {
      this.expectation[point * means.length + at] = mean;
      if (!couldBranch) return;
      const observable = this.request.outputs.observables[at];
      this.standardError[point * means.length + at] = standardErrorOf(
        all.variance(at),
        shots,
        observable,
      );
    });
  }

  /** Sets a point's `densityMatrix` and `entropy`. */
  async setReduced(point: number, means: ReadingMeans): Promise<void> {
    if (means.readings.densityMatrix)
      this.rowOf(this.densityMatrix, point).set(means.densityMatrix());
    if (means.readings.entropy) this.entropy[point] = await means.entropy();
  }

  methodAt(point: number): MethodName {
    return METHOD_NAMES[this.methods[point]];
  }

  /** Of all the points. */
  leastExactMethod(): MethodName {
    return METHOD_NAMES[this.methods.includes(2) ? 2 : +this.methods.includes(1)];
  }

  /** Of several methods for the parts of one point, the least exact counts. */
  setMethod(point: number, method: MethodName): void {
    this.methods[point] = Math.max(this.methods[point], METHOD_NAMES.indexOf(method));
  }

  /** The shots that a point's result rests on, if it is to report any. */
  shotsAt(point: number): number | undefined {
    const { shots, outputs } = this.request;
    const isMean = this.hasErrorAt(point) || this.methodAt(point) === 'trajectories';
    return shots ?? outputs.estimate ?? (isMean ? DEFAULT_SHOTS : undefined);
  }

  /** Each point's seed, with which `run` repeats it. */
  seeds(): Float64Array {
    return new Float64Array(this.request.points.count).map((_, at) => seedOfPoint(this.seed, at));
  }

  /** With 0 where the shots cannot branch. Nothing, if those of no point can. */
  reportedErrors(): Float64Array | undefined {
    const isMean = this.standardError.some((error) => !Number.isNaN(error));
    return isMean ? this.standardError.map((error) => error || 0) : undefined;
  }

  hasErrorAt(point: number): boolean {
    const { length } = this.request.outputs.observables;
    return length > 0 && !Number.isNaN(this.standardError[point * length]);
  }

  /** Each place in which some shard was, and the sums of the figures. */
  totalCost(): Pick<Cost, 'shards' | 'stats' | 'timings'> {
    const places = new Map(
      this.costs
        .flatMap(({ shards }) => shards)
        .map((shard) => [`${shard.rank} ${shard.device} ${shard.index}`, shard]),
    );
    return { shards: [...places.values()], ...sumOfCosts(this.costs) };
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
    const result: Partial<PackedResult> = {
      qubits: circuit.qubits,
      precision,
      backend,
      method: this.methodAt(point),
    };
    const reported = this.shotsAt(point);
    if (reported) Object.assign(result, { seed: seedOfPoint(this.seed, point), shots: reported });
    if (shots) result.counts = this.counts[point];
    if (this.outputs[point]) result.outputs = this.outputs[point];
    if (this.request.memory) result.memory = shuffledKeys(this.counts[point], shots!, result.seed!);
    if (outputs.amplitudes)
      result.amplitudes = indexedAmplitudes(outputs.amplitudes, this.rowOf(this.amplitudes, point));
    if (outputs.probabilities)
      result.probabilities = Array.from(this.rowOf(this.probabilities, point));
    if (outputs.mostLikely) result.mostLikely = this.mostLikely[point];
    if (observables > 0) result.expectation = shaped((place) => this.expectation[place]);
    if (this.hasErrorAt(point)) result.standardError = shaped((place) => this.standardError[place]);
    const names = outputs.gradient;
    if (names) {
      result.gradient = shaped((place) =>
        Object.fromEntries(
          names.map((name, at) => [name, this.gradient[place * names.length + at]]),
        ),
      );
    }
    if (outputs.densityMatrix) result.densityMatrix = toRows(this.rowOf(this.densityMatrix, point));
    if (outputs.entropy) result.entropy = this.entropy[point];
    if (this.snapshots[point]) result.snapshots = this.snapshots[point];
    result.shards = shards.map((shard) => ({ ...shard }));
    result.stats = { ...stats };
    result.timings = { ...timings };
    return result as PackedResult;
  }
}

export function sumOfCosts(costs: readonly Cost[]): Pick<Cost, 'stats' | 'timings'> {
  const noTimings = { parseMs: 0, allocateMs: 0, simulateMs: 0, sampleMs: 0, totalMs: 0 };
  return {
    stats: mapValues(
      noStats(costs.some(({ stats }) => 'exchangesBetweenHosts' in stats)),
      (_, name) => costs.reduce((sum, { stats }) => sum + (stats[name] ?? 0), 0),
    ),
    timings: mapValues(noTimings, (_, name) =>
      toMicrosecond(costs.reduce((sum, { timings }) => sum + timings[name], 0)),
    ),
  };
}

function mapValues<Numbers extends object>(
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
