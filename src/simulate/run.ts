import { inspect } from 'node:util';
import type { Circuit } from '../circuit/circuit.js';
import { Execution } from '../circuit/execution.js';
import type { ParameterValues } from '../circuit/parameters.js';
import { PLACEMENT_OPTION_NAMES, checkOptionNames } from '../devices/options.js';
import type { Precision, ShardInfo } from '../devices/placement-types.js';
import { place, warn, type PlacementOptions } from '../devices/placement.js';
import { ArgumentError } from '../errors.js';
import { checkCircuit, checkSeed, checkShots, snapshotOf } from '../statevec/arguments.js';
import { histories, type Ending } from '../statevec/branching.js';
import { Counts } from '../statevec/counts.js';
import { Engine } from '../statevec/engine.js';
import { StoredQubits } from '../statevec/stored-qubits.js';
import {
  checkIndices,
  readAmplitudes,
  refuseAmplitudes,
  type IndexedAmplitude,
} from './amplitudes.js';
import { qubitsToStore } from './qubits-to-store.js';
import {
  placementWithFiles,
  refuseSave,
  startWithFiles,
  type StateFileOptions,
} from './state-files.js';

export const DEFAULT_SHOTS = 1024;

export interface RunOptions extends PlacementOptions, StateFileOptions {
  /** How many outcomes to draw; 1,024 if no other output is asked for. */
  readonly shots?: number;
  /** Fixes the counts. Without it one is drawn, and reported in the result. */
  readonly seed?: number;
  /** A value for each of the circuit's parameters. */
  readonly params?: ParameterValues;
  /** Indices to read from the state before the final measurements. Shots must not branch. */
  readonly amplitudes?: readonly (number | bigint)[];
  /** Stops the run, which frees the state and rejects with the signal's reason. */
  readonly signal?: AbortSignal;
}

/** What a run found, as plain JSON. A field that was not asked for is absent. */
export interface RunResult {
  qubits: number;
  precision: Precision;
  backend: 'cpu' | 'cuda';
  seed?: number;
  shots?: number;
  /** Shots by outcome. Bit 0 is on the right, and the last register comes first. */
  counts?: Record<string, number>;
  /** In the order asked. An index above 2^53 is a string. */
  amplitudes?: IndexedAmplitude[];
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
  'amplitudes',
  'signal',
  'load',
  'save',
  ...PLACEMENT_OPTION_NAMES,
];

/** Runs a circuit from |0...0> on a state of its own, which is freed whatever happens. */
export function run(circuit: Circuit, options: RunOptions = {}): Promise<RunResult> {
  return simulate(circuit, options, { notify: warn, parseMs: 0 });
}

/** `run`, for a caller that reports notices itself. */
export async function simulate(
  circuit: Circuit,
  options: RunOptions,
  { notify, parseMs, copyBytes }: RunContext,
): Promise<RunResult> {
  const startedAt = performance.now();
  checkCircuit(circuit, 'run');
  checkOptionNames(options, OPTION_NAMES);
  const {
    shots: shotsAsked,
    seed: seedAsked,
    params,
    amplitudes,
    signal: ownSignal,
    load,
    save,
    ...placementAsked
  } = options;
  const { qubits } = circuit;
  const indices = amplitudes === undefined ? undefined : checkIndices(amplitudes, qubits);
  const defaultShots = indices || save !== undefined ? undefined : DEFAULT_SHOTS;
  const shots = shotsAsked === undefined ? defaultShots : checkShots(shotsAsked);
  const ownSeed = checkSeed(seedAsked);
  checkSignal(ownSignal);
  const bound = snapshotOf(circuit, params);
  const placementOptions = await placementWithFiles({ load, save }, qubits, placementAsked);
  const stored = (load ?? save) ? StoredQubits.all(qubits) : qubitsToStore(bound, placementOptions);

  const { placement, notices } = await place(stored.count, placementOptions);
  notify(notices);
  const engine = await Engine.create(stored.count, placement);
  try {
    notify(engine.notices);
    const seed = await engine.share(ownSeed);
    const signal = engine.watch(ownSignal);
    await startWithFiles(engine, { load, save }, signal);
    const allocatedAt = performance.now();
    const counts = new Counts();
    let values: IndexedAmplitude[] | undefined;
    let sampleMs = 0;
    const onChance = save ? refuseSave : indices && refuseAmplitudes;
    const walk = { stored, shots: shots ?? 1, seed, signal, copyBytes, onChance };
    for await (const ending of histories(engine, new Execution(bound), walk)) {
      const endedAt = performance.now();
      if (shots) await countShots(ending, counts, engine, stored, signal);
      if (indices) values = await readAmplitudes(engine, stored, indices);
      if (save) await engine.save(save, signal);
      sampleMs += performance.now() - endedAt;
    }
    const simulateMs = performance.now() - allocatedAt - sampleMs;
    const outputs = {
      ...(shots !== undefined && { seed, shots, counts: counts.toObject() }),
      ...(values && { amplitudes: values }),
    };
    signal?.throwIfAborted();
    await engine.confirm(outputs);
    const sampledAt = performance.now();
    return {
      qubits,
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
    };
  } finally {
    await engine.dispose();
  }
}

/** Draws the final measurements of the shots that share a history. */
async function countShots(
  { execution, shots, sampleKey }: Ending,
  counts: Counts,
  engine: Engine,
  stored: StoredQubits,
  signal: AbortSignal | undefined,
): Promise<void> {
  const keyOf = (index: number) => execution.keyOf(stored.bitsOf(index));
  if (!execution.samplesAllQubits && execution.finalQubits.length === 0) {
    return counts.add(keyOf(0), shots);
  }
  for await (const indices of engine.sample(shots, sampleKey)) {
    counts.addIndices(indices, keyOf);
    signal?.throwIfAborted();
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
