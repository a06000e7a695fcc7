import { setImmediate } from 'node:timers/promises';
import { inspect } from 'node:util';
import type { Circuit } from '../circuit/circuit.js';
import { Execution } from '../circuit/execution.js';
import type { NoiseModel } from '../circuit/noise/model.js';
import type { ParameterValues } from '../circuit/parameters.js';
import { checkCircuit, copyOf } from '../circuit/snapshot.js';
import { PLACEMENT_OPTION_NAMES, type PlacementOptions } from '../devices/options.js';
import type { ShardInfo } from '../devices/placement-types.js';
import { place, warn } from '../devices/placement.js';
import type { Precision } from '../devices/precision.js';
import { ArgumentError } from '../errors.js';
import { checkOptionNames, copyData } from '../options.js';
import { checkSeed, checkShots } from '../statevec/arguments.js';
import { histories } from '../statevec/branching.js';
import { Counts } from '../statevec/counts.js';
import { Engine } from '../statevec/engine.js';
import { StoredQubits } from '../statevec/stored-qubits.js';
import { countShots } from './count-shots.js';
import { Findings } from './findings.js';
import { checkPoints } from './points.js';
import { qubitsToStore } from './qubits-to-store.js';
import { READING_NAMES, Readings, type Found, type ReadingOptions } from './readings.js';
import {
  checkFilesSuit,
  placementWithFiles,
  refuseSave,
  startWithFiles,
  type StateFileOptions,
} from './state-files.js';
import { withNoise } from './with-noise.js';

export const DEFAULT_SHOTS = 1024;

export interface RunOptions extends PlacementOptions, ReadingOptions, StateFileOptions {
  /** How many outcomes to draw; 1,024 if no other output is asked for. */
  readonly shots?: number;
  /** Fixes the counts. Without it one is drawn, and reported in the result. */
  readonly seed?: number;
  /** A value for each of the circuit's parameters. */
  readonly params?: ParameterValues;
  /** Errors after gates and in measurements, which each shot draws for itself. */
  readonly noise?: NoiseModel;
  /** Stops the run, which frees the state and rejects with the signal's reason. */
  readonly signal?: AbortSignal;
}

/** What a run found, as plain JSON. A field that was not asked for is absent. */
export interface RunResult extends Found {
  qubits: number;
  precision: Precision;
  backend: 'cpu' | 'cuda';
  seed?: number;
  shots?: number;
  /** Shots by outcome. Bit 0 is on the right, and the last register comes first. */
  counts?: Record<string, number>;
  shards: ShardInfo[];
  stats: { passes: number; exchanges: number; exchangedBytes: number };
  /** `simulateMs` includes planning. `parseMs` is 0 unless the command line read a file. */
  timings: {
    parseMs: number;
    allocateMs: number;
    simulateMs: number;
    sampleMs: number;
    totalMs: number;
  };
}

/** What the caller of `simulate` does and knows in place of the library's defaults. */
export interface RunContext {
  readonly notify: (notices: readonly string[]) => void;
  readonly parseMs: number;
  /** The room for copies of the state where shots branch. By default, half of what is free. */
  readonly copyBytes?: number;
}

const OPTION_NAMES = [
  'shots',
  'seed',
  'params',
  ...READING_NAMES,
  'noise',
  'signal',
  'load',
  'save',
  ...PLACEMENT_OPTION_NAMES,
];

/** Runs a circuit from |0...0> on a state of its own, which is freed whatever happens. */
export function run(circuit: Circuit, options: RunOptions = {}): Promise<RunResult> {
  return simulate(circuit, options, { notify: warn, parseMs: 0 });
}

/**
 * What `run` gives for each point, whose values are added to `params`. The points share one state,
 * one plan and one seed.
 */
export function sweep(
  circuit: Circuit,
  points: readonly ParameterValues[],
  options: RunOptions = {},
): Promise<RunResult[]> {
  return simulateSweep(circuit, points, options, { notify: warn, parseMs: 0 });
}

/** `run`, for a caller that reports notices itself. */
export async function simulate(
  circuit: Circuit,
  options: RunOptions,
  context: RunContext,
): Promise<RunResult> {
  checkCircuit(circuit, 'run');
  checkOptionNames(options, OPTION_NAMES);
  const { params = {} } = options;
  const [result] = await simulatePoints(circuit, [copyData(params)], options, context);
  return result;
}

/** `sweep`, for a caller that reports notices itself. */
export async function simulateSweep(
  circuit: Circuit,
  points: readonly ParameterValues[],
  options: RunOptions,
  context: RunContext,
): Promise<RunResult[]> {
  checkCircuit(circuit, 'sweep');
  checkOptionNames(options, OPTION_NAMES);
  return simulatePoints(circuit, checkPoints(circuit, points, options.params), options, context);
}

async function simulatePoints(
  given: Circuit,
  points: readonly ParameterValues[],
  options: RunOptions,
  { notify, parseMs, copyBytes }: RunContext,
): Promise<RunResult[]> {
  let startedAt = performance.now();
  const { load, save } = options;
  const readings = new Readings(options, given);
  const defaultShots = readings.isEmpty && save === undefined ? DEFAULT_SHOTS : undefined;
  const shots = options.shots === undefined ? defaultShots : checkShots(options.shots);
  const ownSeed = checkSeed(options.seed);
  checkSignal(options.signal);
  checkFilesSuit(options, points.length);
  const placementAsked = Object.fromEntries(
    Object.entries(options).filter(([name]) => PLACEMENT_OPTION_NAMES.some((n) => n === name)),
  );
  if (points.length === 0) return [];
  const isSweep = points.length > 1;
  const noisy = options.noise === undefined ? undefined : await withNoise(given, options.noise);
  const circuit = noisy?.circuit ?? (isSweep ? copyOf(given) : given);
  let next = readings.prepare(circuit, points[0]);
  const { bound } = await next;
  const placementOptions = await placementWithFiles({ load, save }, bound.qubits, placementAsked);
  const stored =
    (load ?? save)
      ? StoredQubits.all(bound.qubits)
      : qubitsToStore(isSweep ? circuit : bound, placementOptions);

  const size = stored.count + readings.spareQubits;
  const { placement, notices } = await place(size, placementOptions);
  notify([...(noisy?.notices ?? []), ...notices]);
  const engine = await Engine.create(size, placement);
  try {
    notify(engine.notices);
    const seed = await engine.share(ownSeed);
    const signal = engine.watch(options.signal);
    await startWithFiles(engine, { load, save }, signal);
    const reader = readings.readerOf(engine, stored, signal, isSweep);
    const { planning } = reader;
    const walk = { stored, shots: shots ?? DEFAULT_SHOTS, seed, signal, copyBytes, planning };
    const counting = { engine, stored, signal, qubitReadings: noisy?.qubitReadings };
    const results: RunResult[] = [];
    let allocatedAt = performance.now();
    for (;;) {
      const point = await next;
      const following = points.at(results.length + 1);
      if (following) {
        // By the time that this starts, the devices have work. Its failure is reported in its turn.
        next = setImmediate().then(() => readings.prepare(circuit, following));
        next.catch(() => undefined);
      }
      const counts = new Counts();
      const findings = new Findings(reader);
      const onChance = save ? refuseSave : findings.onChance;
      const start = new Execution(point.bound);
      let sampleMs = 0;
      for await (const ending of histories(engine, start, { ...walk, onChance })) {
        const endedAt = performance.now();
        if (shots) await countShots(ending, counts, counting);
        await findings.read(point, ending.shots);
        if (save) await engine.save(save, signal);
        sampleMs += performance.now() - endedAt;
      }
      const simulateMs = performance.now() - allocatedAt - sampleMs;
      const found = findings.finish();
      const outputs = {
        ...(found.standardError !== undefined && { seed, shots: walk.shots }),
        ...(shots !== undefined && { seed, shots, counts: counts.toObject() }),
        ...found,
      };
      signal?.throwIfAborted();
      await engine.confirm(outputs);
      const sampledAt = performance.now();
      results.push({
        qubits: circuit.qubits,
        precision: placement.precision,
        backend: placement.backend,
        ...outputs,
        shards: [...engine.shards],
        stats: { ...engine.stats },
        timings: {
          parseMs: toMicrosecond(parseMs),
          allocateMs: toMicrosecond(allocatedAt - startedAt),
          simulateMs: toMicrosecond(simulateMs),
          sampleMs: toMicrosecond(sampledAt - allocatedAt - simulateMs),
          totalMs: toMicrosecond(parseMs + sampledAt - startedAt),
        },
      });
      if (!following) return results;
      [parseMs, startedAt, allocatedAt] = [0, sampledAt, sampledAt];
      Object.assign(engine.stats, { passes: 0, exchanges: 0, exchangedBytes: 0 });
      await engine.reset();
    }
  } finally {
    await engine.dispose();
  }
}

function checkSignal(signal: unknown): void {
  if (signal === undefined) return;
  if (!(signal instanceof AbortSignal)) {
    throw new ArgumentError(`signal must be an AbortSignal, not ${inspect(signal, { depth: 0 })}.`);
  }
  signal.throwIfAborted();
}

function toMicrosecond(milliseconds: number): number {
  return Math.round(milliseconds * 1000) / 1000;
}
