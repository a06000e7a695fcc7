import { inspect } from 'node:util';
import type { Circuit } from '../circuit/circuit.js';
import { splitFinalMeasurements } from '../circuit/final-measurements.js';
import { outcomeKeys } from '../circuit/keys.js';
import { PLACEMENT_OPTION_NAMES, checkOptionNames } from '../devices/options.js';
import type { Precision, ShardInfo } from '../devices/placement-types.js';
import { place, warn, type PlacementOptions } from '../devices/placement.js';
import { ArgumentError } from '../errors.js';
import { checkCircuit, checkIndex, checkSeed, checkShots } from '../statevec/arguments.js';
import { Engine } from '../statevec/engine.js';
import { countsByKey } from '../statevec/counts.js';

export const DEFAULT_SHOTS = 1024;

export interface RunOptions extends PlacementOptions {
  /** How many outcomes to draw; 1,024 if no other output is asked for. */
  readonly shots?: number;
  /** Fixes the counts. Without it one is drawn, and reported in the result. */
  readonly seed?: number;
  /** Indices to read from the state before the final measurements. */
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
  /** In the order asked. */
  amplitudes?: [index: number, re: number, im: number][];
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
}

const OPTION_NAMES = ['shots', 'seed', 'amplitudes', 'signal', ...PLACEMENT_OPTION_NAMES];

/** Runs a circuit from |0...0> on a state of its own, which is freed whatever happens. */
export function run(circuit: Circuit, options: RunOptions = {}): Promise<RunResult> {
  return simulate(circuit, options, { notify: warn, parseMs: 0 });
}

/** `run`, for a caller that reports notices itself. */
export async function simulate(
  circuit: Circuit,
  options: RunOptions,
  { notify, parseMs }: RunContext,
): Promise<RunResult> {
  const startedAt = performance.now();
  checkCircuit(circuit, 'run');
  checkOptionNames(options, OPTION_NAMES);
  const { shots: shotsAsked, seed: seedAsked, amplitudes, signal, ...placementOptions } = options;
  const { qubits } = circuit;
  const indices = amplitudes === undefined ? undefined : checkIndices(amplitudes, qubits);
  const defaultShots = indices ? undefined : DEFAULT_SHOTS;
  const shots = shotsAsked === undefined ? defaultShots : checkShots(shotsAsked);
  const seed = checkSeed(seedAsked);
  checkSignal(signal);
  const { gates, measurements } = splitFinalMeasurements(circuit);
  const keyOf = outcomeKeys(circuit, measurements);

  const { placement, notices } = await place(qubits, placementOptions);
  notify(notices);
  const engine = await Engine.create(qubits, placement);
  try {
    const allocatedAt = performance.now();
    await engine.apply(gates, { signal });
    const simulatedAt = performance.now();
    signal?.throwIfAborted();
    const counts = shots && countsByKey(await engine.countIndices(shots, seed), keyOf);
    const outputs = {
      ...(counts && { seed, shots, counts }),
      ...(indices && { amplitudes: await readAmplitudes(engine, indices) }),
    };
    signal?.throwIfAborted();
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
        simulateMs: toMicrosecond(simulatedAt - allocatedAt),
        sampleMs: toMicrosecond(sampledAt - simulatedAt),
        totalMs: toMicrosecond(parseMs + sampledAt - startedAt),
      },
    };
  } finally {
    await engine.dispose();
  }
}

function checkIndices(indices: readonly (number | bigint)[], qubits: number): number[] {
  if (!Array.isArray(indices)) {
    throw new ArgumentError(
      `amplitudes must be an array of indices, such as [0, 5], not ${inspect(indices)}.`,
    );
  }
  return Array.from(indices, (index: number | bigint) => checkIndex(index, qubits));
}

function checkSignal(signal: unknown): void {
  if (signal === undefined) return;
  if (!(signal instanceof AbortSignal)) {
    throw new ArgumentError(`signal must be an AbortSignal, not ${inspect(signal, { depth: 0 })}.`);
  }
  signal.throwIfAborted();
}

async function readAmplitudes(
  engine: Engine,
  indices: readonly number[],
): Promise<RunResult['amplitudes']> {
  const values = await engine.amplitudes(indices);
  return indices.map((index, position) => [index, values[2 * position], values[2 * position + 1]]);
}

function toMicrosecond(milliseconds: number): number {
  return Math.round(milliseconds * 1000) / 1000;
}
