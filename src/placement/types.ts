import type { Network } from '../sharding.js';
import type { Precision } from './precision.js';

/** `wasm` is the CPU, through the WebAssembly build. */
export type Backend = 'cpu' | 'cuda' | 'wasm';

/** Where a state is to live. Every choice has been made, and the state is known to fit. */
export interface Placement {
  readonly backend: Backend;
  readonly precision: Precision;
  /** The GPU of each shard (0 throughout on the CPU). A power of two, at most 2^qubits, of them. */
  readonly shardDevices: readonly number[];
  readonly threads: number;
  /** Present if there is not even one, so that passes run on the caller's thread. */
  readonly isInline?: true;
  readonly network: Network;
  /** Present if some shards are in host memory for their GPUs to work on: whether each is. */
  readonly inHost?: readonly boolean[];
  /** The most that may be taken of each GPU, if the caller has said. */
  readonly gpuMemory?: number;
  /** The least shared memory that a block may have on any of the GPUs. */
  readonly sharedBytes?: number;
  /** As in `GpuSurvey`, if one process has several GPUs. */
  readonly nvLinks?: GpuSurvey['nvLinks'];
  /** Present if the shards are on several hosts: a number for the host of each. */
  readonly hosts?: readonly number[];
  /** Present if MPI ranks share the state. A shard's GPU is then numbered as its own rank sees it. */
  readonly ranks?: {
    readonly job: {
      readonly rank: number;
      readonly hostNames: readonly string[];
      digest(value: unknown): number;
    };
    /** The rank of each shard, in increasing order. */
    readonly owners: readonly number[];
    /** For each shard, a number that those on one GPU share, or on the CPU those of one rank. */
    readonly processors: readonly number[];
    /** What lies between two ranks of one host. */
    readonly link: LinkKind;
    /** The best that all ranks have. */
    readonly instructionSet: string;
    /** Agrees with the other ranks on one more state. */
    share(): Promise<NativeSharing>;
  };
}

/** What lies between two shards. Ranks of one host that send each other messages are `staged`. */
export type LinkKind = 'memory' | 'nvlink' | 'pcie' | 'staged' | 'network';

/** How amplitudes travel between two ranks: by CUDA IPC, or as messages in GPU or host memory. */
export type RankRoute = 'ipc' | 'device' | 'staged';

/** How MPI ranks share a state. All make the same calls on it, and all get the same results. */
export interface NativeSharing {
  /** Sets the state's messages apart from all others. */
  readonly channel: number;
  /** The rank of each shard, and a number for each rank's host. */
  readonly owners: Float64Array;
  readonly hosts: Float64Array;
  /** The fastest that may be tried. */
  readonly route: RankRoute;
}

/** What this process may use of the machine's memory and cores. */
export interface Host {
  readonly freeBytes: number;
  /** Whether a control group, rather than the machine, sets `freeBytes`. */
  readonly limitedByCgroup: boolean;
  readonly threads: number;
  /** Present if the WebAssembly build does the work, whose memory may be what sets `freeBytes`. */
  readonly wasm?: {
    readonly limitsMemory: boolean;
    readonly hasStates: boolean;
    readonly hasThreads: boolean;
  };
}

/** Where a shard really is. */
export interface ShardInfo {
  readonly index: number;
  /** `cpu`, or `cuda:N`. */
  readonly device: string;
  /** `host` on the CPU, and for a shard that its GPU fetches for each stage. */
  readonly memory: 'device' | 'host';
  readonly rank: number;
  readonly bytes: number;
}

/** Whether a GPU works on it, and the host holds it. */
export function isHostShard({ device, memory }: ShardInfo): boolean {
  return memory === 'host' && device !== 'cpu';
}

export interface Gpu {
  readonly id: number;
  readonly name: string;
  readonly uuid: string;
  readonly freeBytes: number;
  readonly totalBytes: number;
  /** The shared memory that one block may have. */
  readonly sharedBytes?: number;
  /** Where its NVLinks end, if it has some and NVML is there to say. */
  readonly nvLinkEnd?: 'switch' | 'gpus';
  /** Whether this process has a context on it. Until then, `freeBytes` is an estimate. */
  readonly isOpen?: boolean;
  /** Why it cannot be used. It then has no memory. */
  readonly problem?: string;
}

export interface GpuSurvey {
  readonly gpus: readonly Gpu[];
  /** `peerAccess[a][b]`: kernels on GPU a can reach the memory of GPU b. */
  readonly peerAccess: readonly (readonly boolean[])[];
  /** `nvLinks[a][b]`: they reach it over NVLink, not PCIe. */
  readonly nvLinks?: readonly (readonly boolean[])[];
  /** Why there are no GPUs, if there are none. */
  readonly unavailable?: string;
  /** Whether that is a fault, and not just a machine without one. */
  readonly isFaulty?: boolean;
}
