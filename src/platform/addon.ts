// Chooses between the native addon and the WebAssembly build, and turns their failures into qsim's errors.

import { ArgumentError, DeviceError, OutOfMemoryError, messageOf } from '../errors.js';
import type { PlacementOptions } from '../placement/options.js';
import type { Gpu, GpuSurvey, Host } from '../placement/types.js';
import type { Addon, Engine } from './native.js';
import { adviseOnCuda, environment, findAddon, wasmSystem } from './system.js';
import { loadWasm, withinWasm } from './wasm.js';

/** A placement's back end, or the one that a caller asks for. */
type Asked = PlacementOptions['backend'];

export function loadAddon(): Addon {
  const { addon, error } = findAddon();
  if (addon) return addon;
  throw error;
}

/** Whether the processor's work is done by the WebAssembly build. */
export function usesWasm(backend: Asked): boolean {
  return backend === 'wasm' || (!findAddon().addon && wasmSystem().isBuilt);
}

/** Both give the same answers about plans and random numbers, so those need no `backend`. */
export function engineFor(backend?: Asked): Engine {
  return usesWasm(backend) ? loadWasm() : loadAddon();
}

/** What the back end can use of a host. */
export function hostFor(backend: Asked, host: Host): Host {
  return usesWasm(backend) ? withinWasm(host) : host;
}

let hasExplainedWasm = false;

/** Once, why WebAssembly stands in on a machine that should have a native addon. */
export function explainWasm(backend: Asked): string[] {
  if (hasExplainedWasm || backend === 'wasm' || !usesWasm(backend)) return [];
  const { error, isExpected } = findAddon();
  hasExplainedWasm = true;
  return isExpected ? [`running on WebAssembly, which is slower, because ${error.message}`] : [];
}

let instructionSets: readonly string[] | undefined;

/** The native addon's instruction sets that this processor has, best first. */
export function cpuInstructionSets(): readonly string[] {
  return (instructionSets ??= loadAddon().cpuInstructionSets());
}

/** The best instruction set, or the native one that QSIM_CPU_ISA names. */
export function chooseInstructionSet(backend?: Asked): string {
  if (usesWasm(backend)) return 'portable';
  const available = cpuInstructionSets();
  const chosen = environment('QSIM_CPU_ISA') || available[0];
  if (!available.includes(chosen)) {
    throw new ArgumentError(
      `QSIM_CPU_ISA is '${chosen}', but this processor has ${available.join(', ')}.\n` +
        '  Name one of those, or unset it.',
    );
  }
  return chosen;
}

/**
 * Starts CUDA, but no GPU. Unless it is `thorough`, NVML is asked about links only for GPUs that have
 * an NVLink to another.
 */
export async function surveyGpus({ thorough = false } = {}): Promise<GpuSurvey> {
  if (usesWasm('auto')) {
    const unavailable = 'qsim runs here on WebAssembly, which has no CUDA';
    return { gpus: [], peerAccess: [], unavailable, isFaulty: false };
  }
  const addon = loadAddon();
  try {
    return await addon.surveyGpus(thorough);
  } catch (error) {
    return { gpus: [], peerAccess: [], ...explainNoCuda(error) };
  }
}

/**
 * The survey with what these GPUs say once they have a context: their true free memory, or why they
 * cannot be used. A context takes hundreds of megabytes and a good part of a second.
 */
export async function openGpus(survey: GpuSurvey, ids: readonly number[]): Promise<GpuSurvey> {
  const open = (gpu: Gpu) =>
    loadAddon()
      .openGpu(gpu.id)
      .then(
        (opened) => ({ ...gpu, ...opened, isOpen: true }),
        (error) => ({ ...gpu, freeBytes: 0, problem: explainNoCuda(error).unavailable }),
      );
  const gpus = survey.gpus.map(async (gpu) =>
    ids.includes(gpu.id) && !gpu.problem ? open(gpu) : gpu,
  );
  return { ...survey, gpus: await Promise.all(gpus) };
}

/** Why CUDA or a GPU did not start, with the remedy if that is another build. */
export function explainNoCuda(error: unknown): { unavailable: string; isFaulty: boolean } {
  return adviseOnCuda(messageOf(error), codeOf(error) === 'absent');
}

/** Throws the error that a user should see for a native one. A bad command is a bug of ours. */
export function rethrowNative(cause: unknown): never {
  const code = codeOf(cause);
  if (code === 'out-of-memory') {
    throw new OutOfMemoryError(
      `${messageOf(cause)}.\n  Free some memory, or use fewer qubits or \`precision: 'f32'\`.`,
      { cause },
    );
  }
  if (code === 'disagreement') {
    throw new ArgumentError(
      `${messageOf(cause)}.\n  Every rank must make the same calls, in the same order.`,
      { cause },
    );
  }
  if (code === 'device' || code === 'absent' || code === 'other-rank') {
    throw new DeviceError(`${messageOf(cause)}.`, { cause });
  }
  throw cause;
}

/** Whether a call failed only because another rank has failed or ended. */
export function isAnotherRanksFailure(error: unknown): boolean {
  return error instanceof DeviceError && codeOf(error.cause) === 'other-rank';
}

function codeOf(error: unknown): unknown {
  return error instanceof Error && 'code' in error ? error.code : undefined;
}
