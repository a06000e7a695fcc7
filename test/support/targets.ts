import { fileURLToPath } from 'node:url';
import { vi } from 'vitest';
import { LIBRARY_CONTEXT } from '../../src/methods/context.js';
import type { PlacementOptions } from '../../src/placement/options.js';
import { AMPLITUDE_BYTES, type Precision } from '../../src/placement/precision.js';
import type { Backend } from '../../src/placement/types.js';
import { MIN_LOCAL_BITS } from '../../src/sharding.js';

/** The build of the addon whose `cuda` back end is four pretend GPUs in host memory. */
export const CHECKING_ADDON = fileURLToPath(
  new URL('../../build/Release/qsim_checking.node', import.meta.url),
);

/** One way to hold a state. */
export interface Target {
  readonly options: PlacementOptions & {
    readonly backend: Backend;
    readonly precision: Precision;
    readonly shards: number;
  };
  readonly instructionSet?: string;
  readonly addon?: string;
}

export const PRECISIONS = ['f32', 'f64'] as const;
const SHARD_COUNTS = [1, 2, 4, 8];

function eachLayout(targetsFor: (precision: Precision, shards: number) => Target | Target[]) {
  return PRECISIONS.flatMap((precision) =>
    SHARD_COUNTS.flatMap((shards) => targetsFor(precision, shards)),
  );
}

export function cpuTargets(instructionSet: string): Target[] {
  return eachLayout((precision, shards) =>
    [1, 3].map((threads) => ({
      options: { backend: 'cpu', precision, shards, threads },
      instructionSet,
    })),
  );
}

export function wasmTargets(): Target[] {
  return cpuTargets('portable').map(({ options }) => ({
    options: { ...options, backend: 'wasm' },
  }));
}

/** Shards spread over as many of the `gpus` as they can be. */
export function cudaTargets(gpus: number, addon?: string): Target[] {
  return eachLayout((precision, shards) => ({
    options: { backend: 'cuda', precision, shards, gpus: Math.min(gpus, shards) },
    addon,
  }));
}

/**
 * Eight shards on some GPUs, each of which has room for `room` of the smallest: two as its windows and
 * the rest to keep. The others are in host memory.
 */
export function hostShardTarget(
  precision: Precision,
  gpus: number,
  room: number,
  addon?: string,
): Target {
  const gpuMemory = (room * 2 ** MIN_LOCAL_BITS * AMPLITUDE_BYTES[precision]) / 0.75 + 1;
  return { options: { backend: 'cuda', precision, shards: 8, gpus, gpuMemory }, addon };
}

/** One of so many groups of the targets, which take turns. No turn is left without a target. */
export function takingTurn(targets: readonly Target[], turn: number, groups: number): Target[] {
  const count = Math.min(groups, targets.length);
  return targets.filter((_, at) => at % count === turn % count);
}

/** Makes the target's kernels the ones that new states use, and gives its options for `qubits`. */
export function select({ options, instructionSet, addon }: Target, qubits: number) {
  vi.stubEnv('QSIM_CPU_ISA', instructionSet);
  vi.stubEnv('QSIM_ADDON', addon);
  LIBRARY_CONTEXT.surveys.forget();
  const shards = Math.min(options.shards, 2 ** qubits);
  return { ...options, shards, gpus: options.gpus && Math.min(options.gpus, shards) };
}

export function describeTarget({ options, instructionSet }: Target): string {
  return JSON.stringify({ ...options, instructionSet });
}
