// Where ranks put a state. Every rank makes this choice from the same surveys, so all agree.

import { ArgumentError, DeviceError, LimitError, OutOfMemoryError } from '../errors.js';
import { formatBytes, plural } from '../wording.js';
import { HOST_RESERVE_SHARE, MIN_SHARD, asksForCuda, shardCounts } from './candidates.js';
import { BATCH_MEMORY_SHARE, type BatchPlacementChoice } from './choose-for-batch.js';
import { dealShards } from './deal-shards.js';
import { leastSharedBytes, usableBytesOf } from './gpu-sets.js';
import { pageOut, pinnableBytes } from './host-shards.js';
import { MAX_SHARDS, MAX_THREADS, gpusAskedFor, type PlacementOptions } from './options.js';
import { AMPLITUDE_BYTES, DEFAULT_PRECISION } from './precision.js';
import { MAX_STATE_QUBITS } from './too-large.js';
import type { Gpu, LinkKind, Placement } from './types.js';

export interface RankSurvey {
  readonly host: string;
  /** Of the host, whose ranks share them. */
  readonly freeBytes: number;
  readonly threads: number;
  /** Ranks of one host that have the same text here share those threads. */
  readonly cores: string;
  /** Those that it may use, best first. */
  readonly instructionSets: readonly string[];
  /** The GPU of its local rank, or why there is none. Both are absent if CUDA was not started. */
  readonly gpu?: Gpu;
  readonly whyNoGpu?: string;
  /** Whether its host has a GPU that cannot be used. */
  readonly isFaulty?: boolean;
}

export interface RankChoice {
  readonly placement: Placement;
  /** The rank of each shard. */
  readonly owners: number[];
  /** As in `Placement`, where the fastest route between ranks works. */
  readonly processors: number[];
  readonly link: LinkKind;
  readonly instructionSet: string;
  readonly notices: string[];
}

/** A GPU or a host's memory, which several ranks may share. */
interface Pool {
  readonly name: string;
  usableBytes: number;
  neededBytes: number;
}

interface Attempt {
  readonly backend: 'cpu' | 'cuda';
  readonly owners: number[];
  readonly inHost?: readonly boolean[];
  /** One that is too small, if any is. */
  readonly full: Pool | undefined;
}

export function chooseAcrossRanks(
  qubits: number,
  options: PlacementOptions,
  ranks: readonly RankSurvey[],
): RankChoice {
  if (ranks.length > MAX_SHARDS) {
    throw new LimitError(`${ranks.length} ranks are past the limit of ${MAX_SHARDS}. Start fewer.`);
  }
  if (qubits > MAX_STATE_QUBITS) {
    throw new LimitError(`a state of ${qubits} qubits is past the limit of ${MAX_STATE_QUBITS}.`);
  }
  checkGpusExist(options, ranks);
  const chosen = attempts(qubits, options, ranks).find(({ full }) => !full);
  if (!chosen) throw outOfMemory(qubits, options, ranks);
  const { backend, owners, inHost } = chosen;
  const { network = 'auto', precision = DEFAULT_PRECISION, gpuMemory } = options;
  const hosts = owners.map((rank) => hostOf(ranks, rank));
  const gpuOf = (rank: number) => ranks.findIndex((other) => sharesGpu(other, ranks[rank]));
  return {
    placement: {
      backend,
      precision,
      shardDevices: owners.map((rank) => (backend === 'cuda' ? ranks[rank].gpu!.id : 0)),
      threads: options.threads ?? threadsForEach(ranks),
      network: network === 'auto' ? 'switch' : network,
      ...(inHost && { inHost }),
      ...(gpuMemory && { gpuMemory }),
      ...(backend === 'cuda' && leastSharedBytes(ranks.map(({ gpu }) => gpu))),
      ...(new Set(hosts).size > 1 && { hosts }),
    },
    owners,
    processors: backend === 'cuda' ? owners.map(gpuOf) : owners,
    link: backend === 'cpu' || inHost ? 'staged' : linkOfGpus(ranks),
    instructionSet: commonInstructionSet(ranks),
    notices: noticesFor(chosen, options, ranks),
  };
}

/** One rank's part in a batch. All get the same memory, so that they agree on whether it fits. */
export function chooseForBatchAcrossRanks(
  options: PlacementOptions,
  ranks: readonly RankSurvey[],
  rank: number,
): BatchPlacementChoice {
  checkGpusExist(options, ranks);
  const backend = ranks.every(({ gpu }) => gpu) ? 'cuda' : 'cpu';
  const pools = ranks.map(({ host, gpu, freeBytes }) =>
    backend === 'cuda'
      ? { key: `${host} ${gpu!.uuid}`, bytes: usableBytesOf(gpu!, options) }
      : { key: host, bytes: freeBytes },
  );
  const bytes = Math.min(
    ...pools.map(({ key, bytes }) => bytes / pools.filter((other) => other.key === key).length),
  );
  return {
    placement: {
      backend,
      precision: options.precision ?? DEFAULT_PRECISION,
      instructionSet: commonInstructionSet(ranks),
      threads: options.threads ?? threadsForEach(ranks),
      devices: [
        {
          id: backend === 'cuda' ? ranks[rank].gpu!.id : 0,
          memoryBytes: Math.floor(Math.max(bytes, 0) * BATCH_MEMORY_SHARE),
        },
      ],
      sharedBytes: Math.min(...ranks.map(({ gpu }) => gpu?.sharedBytes ?? 0)),
    },
    notices: noticesFor({ backend, owners: [...ranks.keys()], full: undefined }, options, ranks),
  };
}

function commonInstructionSet(ranks: readonly RankSurvey[]): string {
  return ranks[0].instructionSets.find((set) =>
    ranks.every(({ instructionSets }) => instructionSets.includes(set)),
  )!;
}

/** The ways that the options allow, fastest first. */
function attempts(
  qubits: number,
  options: PlacementOptions,
  ranks: readonly RankSurvey[],
): Attempt[] {
  const [shards] = shardCounts(qubits, { shards: options.shards }, ranks.length);
  const counts = dealShards(shards, Array<number>(Math.min(shards, ranks.length)).fill(1));
  const owners = counts.flatMap((count, rank) => Array<number>(count).fill(rank));
  const shardBytes =
    Math.max(2 ** qubits / shards, MIN_SHARD) *
    AMPLITUDE_BYTES[options.precision ?? DEFAULT_PRECISION];

  const attempt = (backend: Attempt['backend']): Attempt => {
    const pools = new Map<string, Pool>();
    counts.forEach((count, rank) => {
      const { host, freeBytes } = ranks[rank];
      const gpu = backend === 'cuda' ? ranks[rank].gpu : undefined;
      const key = `${host} ${gpu?.uuid}`;
      const name = gpu ? `the GPU of rank ${rank}` : `host ${host}`;
      const pool = pools.get(key) ?? { name, usableBytes: Infinity, neededBytes: 0 };
      const usable = gpu ? usableBytesOf(gpu, options) : freeBytes * (1 - HOST_RESERVE_SHARE);
      pool.usableBytes = Math.min(pool.usableBytes, Math.max(usable, 0));
      pool.neededBytes += count * shardBytes;
      pools.set(key, pool);
    });
    const full = [...pools.values()].find((pool) => pool.neededBytes > pool.usableBytes);
    return { backend, owners, full };
  };
  if (options.backend === 'cpu' || !ranks.every(({ gpu }) => gpu)) return [attempt('cpu')];
  const onGpus = attempt('cuda');
  return [
    onGpus,
    ...(onGpus.full ? withHosts(qubits, options, ranks) : []),
    ...(asksForCuda(options) ? [] : [attempt('cpu')]),
  ];
}

/** The way with some shards in host memory, if there is one. Ranks divide a GPU that they share. */
function withHosts(
  qubits: number,
  options: PlacementOptions,
  ranks: readonly RankSurvey[],
): Attempt[] {
  const workers = ranks.map((own, rank) => {
    const sharing = ranks.filter((other) => sharesGpu(other, own));
    const room = Math.min(...sharing.map(({ gpu }) => usableBytesOf(gpu!, options)));
    return { usableBytes: room / sharing.length, host: hostOf(ranks, rank) };
  });
  const hostRooms = ranks.map(({ freeBytes }) => pinnableBytes(freeBytes, options));
  const paging = pageOut(qubits, options, workers, hostRooms);
  if (!paging) return [];
  const owners = paging.counts.flatMap((count, rank) => Array<number>(count).fill(rank));
  return [{ backend: 'cuda', owners, inHost: paging.inHost, full: undefined }];
}

/** A host has the number of its first rank. */
function hostOf(ranks: readonly RankSurvey[], rank: number): number {
  return ranks.findIndex(({ host }) => host === ranks[rank].host);
}

function sharesGpu(a: RankSurvey, b: RankSurvey): boolean {
  return a.host === b.host && a.gpu?.uuid === b.gpu?.uuid;
}

function linkOfGpus(ranks: readonly RankSurvey[]): LinkKind {
  const isNear = (own: RankSurvey) =>
    own.gpu!.nvLinkEnd || ranks.every((other) => other.host !== own.host || sharesGpu(other, own));
  return ranks.every(isNear) ? 'nvlink' : 'pcie';
}

/** The plan depends on the threads, so the rank with the fewest decides. */
function threadsForEach(ranks: readonly RankSurvey[]): number {
  const shares = ranks.map(({ host, cores, threads }) => {
    const sharing = ranks.filter((other) => other.host === host && other.cores === cores);
    return Math.max(Math.floor(threads / sharing.length), 1);
  });
  return Math.min(...shares, MAX_THREADS);
}

function countGpus(ranks: readonly RankSurvey[]): number {
  return new Set(ranks.flatMap(({ host, gpu }) => (gpu ? `${host} ${gpu.uuid}` : []))).size;
}

function checkGpusExist(options: PlacementOptions, ranks: readonly RankSurvey[]): void {
  if (options.backend !== 'cuda' && !options.gpuIds) return;
  const lacking = ranks.findIndex(({ gpu }) => !gpu);
  const flag = options.gpuIds ? '`gpuIds`' : "`backend: 'cuda'`";
  if (lacking >= 0) {
    throw new DeviceError(
      `${flag} needs a GPU for every rank, and rank ${lacking} has none: ${ranks[lacking].whyNoGpu}.\n` +
        `  Leave out ${flag} to run on the CPU.`,
    );
  }
  if ((options.gpus ?? 0) > countGpus(ranks)) {
    throw new ArgumentError(
      `${options.gpus} GPUs were asked for, and the ranks have ${countGpus(ranks)}.\n` +
        '  Start one rank for each GPU, and leave out `gpus`.',
    );
  }
}

function noticesFor(
  { backend, owners, inHost }: Attempt,
  options: PlacementOptions,
  ranks: readonly RankSurvey[],
): string[] {
  const notices = [];
  const lacking = ranks.findIndex(({ gpu }) => !gpu);
  const working = owners.at(-1)! + 1;
  const [asked, found] = [gpusAskedFor(options), countGpus(ranks)];
  if (backend === 'cpu' && (found > 0 || asked !== undefined || ranks[lacking]?.isFaulty)) {
    const reason =
      lacking < 0
        ? "the state does not fit on the ranks' GPUs"
        : `rank ${lacking} has no GPU (${ranks[lacking].whyNoGpu})`;
    notices.push(`${reason}; running on the CPU`);
  } else if (options.gpus !== undefined && options.gpus !== found) {
    notices.push(`asked for ${plural(options.gpus, 'GPU')}; running on the ranks' ${found}`);
  }
  if (inHost) {
    notices.push(
      `the state does not fit on the ranks' GPUs; keeping ${inHost.filter(Boolean).length} of its ${plural(owners.length, 'shard')} in host memory`,
    );
  }
  if (working < ranks.length) {
    const shards = plural(owners.length, 'shard');
    notices.push(
      `the state has ${shards}, which leaves ${ranks.length - working} of ${ranks.length} ranks idle`,
    );
  }
  return notices;
}

function outOfMemory(qubits: number, options: PlacementOptions, ranks: readonly RankSurvey[]) {
  const { precision = DEFAULT_PRECISION } = options;
  const fits = (size: number, change: PlacementOptions = {}) =>
    attempts(size, { ...options, ...change }, ranks).some(({ full }) => !full);
  let most = qubits;
  while (most > 0 && !fits(most)) most--;
  const rooms = attempts(qubits, options, ranks).map(
    ({ full }) =>
      `${full!.name} has ${formatBytes(full!.usableBytes)} free for its share of ${formatBytes(full!.neededBytes)}`,
  );
  const remedy = fits(qubits, { precision: 'f32' })
    ? "They would fit with `precision: 'f32'`"
    : `At most ${plural(most, 'qubit')} would fit`;
  return new OutOfMemoryError(
    `${qubits} qubits in ${precision} need ${formatBytes(2 ** qubits * AMPLITUDE_BYTES[precision])}; ` +
      `${rooms.join(', and ')}.\n  ${remedy}; for more, start ranks on more hosts.`,
  );
}
