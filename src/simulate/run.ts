import { setImmediate } from 'node:timers/promises';
import type { CircuitData } from '../circuit/circuit-data.js';
import { dataOf, type Circuit } from '../circuit/circuit.js';
import { attachNoise } from '../circuit/noise/attach.js';
import type { NoiseModel } from '../circuit/noise/model.js';
import type { ObservableLike } from '../circuit/observable.js';
import { readBinding, type Binding, type ParameterValues } from '../circuit/parameters.js';
import { PLACEMENT_OPTION_NAMES, type PlacementOptions } from '../devices/options.js';
import type { ShardInfo } from '../devices/placement-types.js';
import { place, warn } from '../devices/placement.js';
import type { Precision } from '../devices/precision.js';
import { checkOptionNames } from '../options.js';
import { checkSeed, checkShots } from '../statevec/arguments.js';
import { toObject, type Histogram } from '../statevec/counts.js';
import { seedOfPoint } from '../statevec/history.js';
import { Engine } from '../statevec/engine.js';
import { between, type Report } from '../statevec/progress.js';
import { noStats, type Stats } from '../statevec/store.js';
import { StoredQubits } from '../statevec/stored-qubits.js';
import type { Timeline } from '../statevec/timeline.js';
import { WATCH_OPTION_NAMES, Watch, type WatchOptions } from '../statevec/watch.js';
import { checkPoints } from './points.js';
import { qubitsToStore } from './qubits-to-store.js';
import {
  READING_NAMES,
  Readings,
  type Found,
  type Observables,
  type ReadingOptions,
} from './readings.js';
import { DEFAULT_SHOTS, runPoint } from './run-point.js';
import {
  checkFilesSuit,
  placementWithFiles,
  startWithFiles,
  type StateFileOptions,
} from './state-files.js';
import type { OutputCounts } from './shots.js';

/** What to compute, and where. */
export interface RunOptions<Asked extends Observables = Observables>
  extends PlacementOptions, ReadingOptions<Asked>, StateFileOptions, WatchOptions {
  /** How many outcomes to draw; 1,024 if no other output is asked for. */
  readonly shots?: number;
  /** Fixes the counts. Without it one is drawn, and reported in the result. */
  readonly seed?: number;
  /** A value for each of the circuit's parameters. */
  readonly params?: ParameterValues;
  /** Errors after gates and in measurements, which each shot draws for itself. */
  readonly noise?: NoiseModel;
}

/** What a run found, as plain JSON. A field that was not asked for is absent. */
export interface RunResult<Asked extends Observables = Observables> extends Found<Asked> {
  /** All that the circuit declares, stored or not. */
  qubits: number;
  precision: Precision;
  backend: 'cpu' | 'cuda';
  /** Present with `shots`. */
  seed?: number;
  /** Present with `counts` or `standardError`. */
  shots?: number;
  /** Shots by outcome. Bit 0 is on the right, and the last register comes first. */
  counts?: Record<string, number>;
  /** With `counts`: for each of a program's outputs that is no `bit`, the shots by its value. */
  outputs?: OutputCounts;
  /** Where each shard really was. */
  shards: ShardInfo[];
  /** A release may change these figures. */
  stats: Stats;
  /** `simulateMs` includes planning. `parseMs` is 0 unless the command line read a file. */
  timings: {
    parseMs: number;
    allocateMs: number;
    simulateMs: number;
    sampleMs: number;
    totalMs: number;
  };
}

/** A result whose counts are still packed. */
export type PackedResult = Omit<RunResult, 'counts'> & { counts?: Histogram };

/** What the caller of `simulate` does and knows in place of the library's defaults. */
export interface RunContext {
  readonly notify: (notices: readonly string[]) => void;
  readonly parseMs: number;
  /** Is told the seed of the whole call, given or drawn. */
  readonly onSeed?: (seed: number) => void;
  /** The room for copies of the state where shots branch. By default, half of what is free. */
  readonly copyBytes?: number;
  /** Is given the times of the passes, exchanges and readings. */
  readonly timeline?: Timeline;
}

const OPTION_NAMES = [
  'shots',
  'seed',
  'params',
  ...READING_NAMES,
  'noise',
  ...WATCH_OPTION_NAMES,
  'load',
  'save',
  ...PLACEMENT_OPTION_NAMES,
];

/** Runs a circuit from |0...0> on a state of its own, which is freed whatever happens. */
export function run<Asked extends Observables = ObservableLike>(
  circuit: Circuit,
  options?: RunOptions<Asked>,
): Promise<RunResult<Asked>>;
export async function run(circuit: Circuit, options: RunOptions = {}): Promise<RunResult> {
  return unpack(await simulate(circuit, options, { notify: warn, parseMs: 0 }), options.signal);
}

/**
 * What `run` gives for each point, whose values are added to `params`. Each point has a seed of
 * its own, derived from the call's.
 */
export function sweep<Asked extends Observables = ObservableLike>(
  circuit: Circuit,
  points: readonly ParameterValues[],
  options?: RunOptions<Asked>,
): Promise<RunResult<Asked>[]>;
export async function sweep(
  circuit: Circuit,
  points: readonly ParameterValues[],
  options: RunOptions = {},
): Promise<RunResult[]> {
  const results = [];
  for (const packed of await simulateSweep(circuit, points, options, {
    notify: warn,
    parseMs: 0,
  })) {
    results.push(await unpack(packed, options.signal));
  }
  return results;
}

export async function unpack(packed: PackedResult, signal?: AbortSignal): Promise<RunResult> {
  const { counts } = packed;
  if (!counts) return packed as RunResult;
  const rest = async () => {
    await setImmediate();
    signal?.throwIfAborted();
  };
  return { ...packed, counts: await toObject(counts, rest) };
}

/** `run`, for a caller that reports notices itself. */
export async function simulate(
  circuit: Circuit,
  options: RunOptions,
  context: RunContext,
): Promise<PackedResult> {
  const data = dataOf(circuit, 'run');
  checkOptionNames(options, OPTION_NAMES);
  const [result] = await simulatePoints(
    data,
    [readBinding(data.parameters, options.params)],
    options,
    context,
  );
  return result;
}

/** `sweep`, for a caller that reports notices itself. */
export async function simulateSweep(
  circuit: Circuit,
  points: readonly ParameterValues[],
  options: RunOptions,
  context: RunContext,
): Promise<PackedResult[]> {
  const data = dataOf(circuit, 'sweep');
  checkOptionNames(options, OPTION_NAMES);
  return simulatePoints(data, checkPoints(data, points, options.params), options, context);
}

async function simulatePoints(
  given: CircuitData,
  points: readonly Binding[],
  options: RunOptions,
  { notify, parseMs, copyBytes, timeline, onSeed }: RunContext,
): Promise<PackedResult[]> {
  let startedAt = performance.now();
  const { load, save } = options;
  const readings = new Readings(options, given);
  const defaultShots = readings.isEmpty && save === undefined ? DEFAULT_SHOTS : undefined;
  const shots = options.shots === undefined ? defaultShots : checkShots(options.shots);
  const ownSeed = checkSeed(options.seed);
  const watch = new Watch(options);
  checkFilesSuit(options, points.length);
  const placementAsked = Object.fromEntries(
    Object.entries(options).filter(([name]) => PLACEMENT_OPTION_NAMES.some((n) => n === name)),
  );
  if (points.length === 0) return [];
  const isSweep = points.length > 1;
  const noisy = options.noise === undefined ? undefined : attachNoise(given, options.noise);
  if (noisy) readings.checkReadouts(noisy.readouts);
  const circuit = noisy?.circuit ?? given;
  const readsState = !readings.isEmpty || save !== undefined;
  let next = readings.prepare(circuit, points[0], readsState);
  const { bound } = await next;
  const placementOptions = await placementWithFiles({ load, save }, bound.qubits, placementAsked);
  const stored =
    (load ?? save)
      ? StoredQubits.all(bound.qubits)
      : qubitsToStore(isSweep ? circuit : bound, placementOptions, {
          hasCounts: shots !== undefined,
          has: (qubit) => readings.watches(qubit),
        });

  const size = stored.count + readings.spareQubits;
  const { placement, notices } = await place(size, placementOptions);
  notify([...(noisy?.notices ?? []), ...notices]);
  const engine = await Engine.create(size, placement, { timeline, watch });
  const results: PackedResult[] = [];
  const runAll = async (report?: Report) => {
    notify(engine.notices);
    const { backend, precision } = placement;
    const seed = await engine.share(ownSeed);
    onSeed?.(seed);
    await startWithFiles(engine, { load, save });
    const reader = readings.readerOf(engine, stored, isSweep, noisy?.readouts);
    const setting = {
      engine,
      stored,
      backend,
      reader,
      shots,
      save,
      readouts: noisy?.readouts,
      copyBytes,
      timeline,
    };
    let allocatedAt = performance.now();
    for (let at = 0; at < points.length; at++) {
      if (at > 0) await engine.reset();
      const point = await next;
      if (at + 1 < points.length) {
        // By the time that this starts, the devices have work. Its failure is reported in its turn.
        next = setImmediate().then(() => readings.prepare(circuit, points[at + 1], readsState));
        next.catch(() => undefined);
      }
      const share = between(report, at / points.length, (at + 1) / points.length);
      const { outputs, readMs } = await runPoint(
        point,
        { ...setting, seed: seedOfPoint(seed, at) },
        share,
      );
      const finishedAt = performance.now();
      results.push({
        qubits: circuit.qubits,
        precision,
        backend,
        ...outputs,
        shards: [...engine.shards],
        stats: { ...engine.stats },
        timings: {
          parseMs: toMicrosecond(parseMs),
          allocateMs: toMicrosecond(allocatedAt - startedAt),
          simulateMs: toMicrosecond(finishedAt - allocatedAt - readMs),
          sampleMs: toMicrosecond(readMs),
          totalMs: toMicrosecond(parseMs + finishedAt - startedAt),
        },
      });
      [parseMs, startedAt, allocatedAt] = [0, finishedAt, finishedAt];
      Object.assign(engine.stats, noStats());
    }
  };
  await engine.watching(watch, runAll).finally(() => engine.dispose());
  watch.finish();
  return results;
}

function toMicrosecond(milliseconds: number): number {
  return Math.round(milliseconds * 1000) / 1000;
}
