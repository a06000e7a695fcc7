// Loads the native addon, and turns its failures into qsim's errors.

import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { ArgumentError, DeviceError, OutOfMemoryError } from '../errors.js';
import type { Gpu, GpuSurvey } from '../placement/types.js';
import type { Addon } from './native.js';
import { ADDON, BUILD_COMMAND, whyAddonIsMissing, withBuildCommand } from './products.js';

const require = createRequire(import.meta.url);

/** The reason that native/gpu/no_gpu_runtime.cpp gives. */
const WITHOUT_CUDA = 'qsim was built without CUDA';

let loaded: { other: string | undefined; addon: Addon } | undefined;

/** The addon that the package built, or the one that QSIM_ADDON names. */
export function loadAddon(): Addon {
  const other = process.env.QSIM_ADDON;
  if (loaded && loaded.other === other) return loaded.addon;
  try {
    loaded = { other, addon: require(other ? resolve(other) : ADDON) as Addon };
    return loaded.addon;
  } catch (cause) {
    const reason = messageOf(cause).split('\n')[0];
    if (other) {
      const problem = `QSIM_ADDON names ${other}, which does not load: ${reason}`;
      throw new DeviceError(`${problem}\n  Name a build of the addon, or unset it.`, { cause });
    }
    const problem = existsSync(ADDON)
      ? withBuildCommand(`does not load: ${reason}`, 'To build it for this machine, run:')
      : `is missing: ${whyAddonIsMissing()}`;
    throw new DeviceError(`qsim's native addon ${problem}`, { cause });
  }
}

let instructionSets: readonly string[] | undefined;

/** The instruction sets that this processor has, best first. */
export function cpuInstructionSets(): readonly string[] {
  return (instructionSets ??= loadAddon().cpuInstructionSets());
}

/** The best instruction set, or the one that QSIM_CPU_ISA names. */
export function chooseInstructionSet(): string {
  const available = cpuInstructionSets();
  const chosen = process.env.QSIM_CPU_ISA || available[0];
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
  const reason = messageOf(error);
  if (reason !== WITHOUT_CUDA) {
    const unavailable = reason.replace('`qsim build`', `\`${BUILD_COMMAND}\``);
    return { unavailable, isFaulty: codeOf(error) !== 'absent' };
  }
  const unavailable = `${reason}; run \`${BUILD_COMMAND}\` with nvcc 12.1 or later on the PATH`;
  return { unavailable, isFaulty: existsSync('/dev/nvidiactl') };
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

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
