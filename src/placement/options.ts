import { ArgumentError } from '../errors.js';
import { checkChoice, checkCount, checkOptionNames, copyList } from '../options.js';
import { NETWORKS, type Network } from '../sharding.js';
import { describeList, describeValue } from '../wording.js';
import type { Precision } from './precision.js';

export const MAX_SHARDS = 4096;
export const MAX_THREADS = 1024;

export const BACKEND_CHOICES = ['auto', 'cpu', 'cuda', 'wasm'] as const;
export const MPI_CHOICES = ['auto', 'on', 'off'] as const;
export type MpiChoice = (typeof MPI_CHOICES)[number];

/** Where a state should live. What is left out is chosen to suit the machine. */
export interface PlacementOptions {
  /** `auto`, the default, takes the fastest place that fits. Without a native addon, the CPU is `wasm`. */
  readonly backend?: 'auto' | 'cpu' | 'cuda' | 'wasm';
  /** Spread the state over this many GPUs, however small it is. */
  readonly gpus?: number;
  /** The GPUs to use, by CUDA's numbers. */
  readonly gpuIds?: readonly number[];
  /** A power of two; by default what the GPUs need. Several shards may share a device. */
  readonly shards?: number;
  /** The most bytes to take of each GPU. */
  readonly gpuMemory?: number;
  /** The most bytes of the host's memory to hold shards for the GPUs; 0 forbids that. */
  readonly hostMemory?: number;
  /** The order of the transfers in an exchange. */
  readonly network?: 'auto' | Network;
  /** `f64` by default. */
  readonly precision?: Precision;
  /** `auto`, the default, joins the other ranks under a known MPI launcher; `on` under any, and `off` never. */
  readonly mpi?: 'auto' | 'on' | 'off';
  /** CPU threads; by default as many as the process may use. */
  readonly threads?: number;
}

export const PLACEMENT_OPTION_NAMES: readonly (keyof PlacementOptions)[] = [
  'backend',
  'gpus',
  'gpuIds',
  'shards',
  'gpuMemory',
  'hostMemory',
  'network',
  'precision',
  'mpi',
  'threads',
];

/** Throws if the options are wrong on any machine. They may come from untyped code. */
export function checkPlacementOptions(options: PlacementOptions): void {
  checkOptionNames(options, PLACEMENT_OPTION_NAMES);
  checkChoice('backend', options.backend, BACKEND_CHOICES);
  checkChoice('network', options.network, ['auto', ...NETWORKS]);
  checkChoice('precision', options.precision, ['f32', 'f64']);
  checkChoice('mpi', options.mpi, MPI_CHOICES);
  if (options.gpus !== undefined) checkCount('gpus', options.gpus, MAX_SHARDS);
  if (options.threads !== undefined) checkCount('threads', options.threads, MAX_THREADS);
  checkBytes('gpuMemory', options.gpuMemory, 1);
  checkBytes('hostMemory', options.hostMemory, 0);
  checkShards(options.shards);
  checkGpuIds(options.gpuIds);
  checkAgreement(options);
}

/** The number of GPUs that the options ask for, if they ask. */
export function gpusAskedFor(options: PlacementOptions): number | undefined {
  return options.gpus ?? options.gpuIds?.length;
}

export function keepsToCpu({ backend }: PlacementOptions): boolean {
  return backend === 'cpu' || backend === 'wasm';
}

/** The fewest shards that give each of `devices` one. */
export function shardsToCover(devices: number): number {
  return 2 ** Math.ceil(Math.log2(devices));
}

function checkBytes(name: string, bytes: unknown, least: number): void {
  if (bytes === undefined || (typeof bytes === 'number' && bytes >= least && bytes < Infinity))
    return;
  throw new ArgumentError(
    `\`${name}\` must be a number of bytes${least > 0 ? ' above 0' : ''}, such as 20 * 2 ** 30, not ${describeValue(bytes)}.`,
  );
}

function checkShards(shards: number | undefined): void {
  if (shards === undefined) return;
  const above = shardsToCover(checkCount('shards', shards, MAX_SHARDS));
  if (above !== shards) {
    throw new ArgumentError(
      `shards must be a power of two, not ${shards}. Use ${above / 2} or ${above}.`,
    );
  }
}

function checkGpuIds(ids: readonly number[] | undefined): void {
  if (ids === undefined) return;
  const isId = (id: number) => Number.isInteger(id) && id >= 0;
  if (!Array.isArray(ids) || ids.length === 0 || !copyList<number>(ids).every(isId)) {
    throw new ArgumentError(
      `gpuIds must be a list of GPU numbers, such as [0, 2], not ${describeList(ids)}.`,
    );
  }
  checkCount('the number of gpuIds', ids.length, MAX_SHARDS);
  const repeated = Array.from<number>(ids).find((id, position) => ids.indexOf(id) !== position);
  if (repeated !== undefined) {
    throw new ArgumentError(
      `GPU ${repeated} is named twice.\n` +
        '  To put several shards on one GPU, name it once and use `shards`.',
    );
  }
}

function checkAgreement(options: PlacementOptions): void {
  const { backend, gpuIds, shards } = options;
  const gpus = gpusAskedFor(options);
  if (gpus === undefined) return;
  if (keepsToCpu(options)) {
    throw new ArgumentError(
      `\`backend: '${backend}'\` contradicts ${gpuIds ? '`gpuIds`' : '`gpus`'}.\n` +
        `  To split the state on the CPU, use \`shards: ${shardsToCover(gpus)}\`.`,
    );
  }
  if (gpuIds && gpuIds.length !== gpus) {
    throw new ArgumentError(
      `\`gpus: ${gpus}\` contradicts \`gpuIds: [${gpuIds.join()}]\`. Give only one of them.`,
    );
  }
  if (shards !== undefined && shards < gpus) {
    throw new ArgumentError(
      `\`shards: ${shards}\` is too few for ${gpus} GPUs.\n` +
        `  Use \`shards: ${shardsToCover(gpus)}\` or more, or leave it out.`,
    );
  }
}
