import { ArgumentError, DeviceError } from '../errors.js';
import type { Network } from '../sharding.js';
import { plural } from '../wording.js';
import { asksForCuda, candidates, fits, shardsAskedFor, usableGpus } from './candidates.js';
import type { Candidate, Machine } from './candidates.js';
import { leastSharedBytes } from './gpu-sets.js';
import { chooseNetwork } from './network.js';
import { gpusAskedFor, keepsToCpu, type PlacementOptions } from './options.js';
import { DEFAULT_PRECISION } from './precision.js';
import { backendOn, threadsOn, whyFewerThreads } from './processor.js';
import { MAX_STATE_QUBITS, outOfMemory, tooManyQubits } from './too-large.js';
import type { Gpu, Host, Placement } from './types.js';

/** Up to this size the CPU usually finishes a circuit sooner than CUDA starts. */
export const MAX_QUBITS_WITHOUT_CUDA = 23;

export interface PlacementChoice {
  readonly placement: Placement;
  /** One line for each way in which the placement differs from what the user would expect. */
  readonly notices: string[];
}

/** Whether the choice depends on the GPUs, so that CUDA must be started. */
export function needsGpuSurvey(qubits: number, options: PlacementOptions, host: Host): boolean {
  if (keepsToCpu(options)) return false;
  if (asksForCuda(options) || qubits > MAX_QUBITS_WITHOUT_CUDA) return true;
  return !candidates(qubits, options, { host }).some(fits);
}

/**
 * Places a state that is to run about so many `gates` on a described machine, or refuses it. The
 * options must have been checked.
 */
export function choosePlacement(
  qubits: number,
  options: PlacementOptions,
  machine: Machine,
  gates?: number,
): PlacementChoice {
  checkGpusExist(options, machine);
  if (qubits > MAX_STATE_QUBITS) throw tooManyQubits(qubits, options, machine);
  const chosen = candidates(qubits, options, machine, gates).find(fits);
  if (!chosen) throw outOfMemory(qubits, options, machine);
  const { network = 'auto', gpuMemory } = options;
  const { inHost, shardDevices } = chosen;
  const nvLinks = new Set(shardDevices).size > 1 && machine.survey?.nvLinks;
  return {
    placement: {
      backend: chosen.backend === 'cpu' ? backendOn(machine.host) : 'cuda',
      precision: options.precision ?? DEFAULT_PRECISION,
      shardDevices,
      threads: threadsOn(machine.host, options),
      network: network === 'auto' ? networkFor(chosen, machine) : network,
      ...(machine.host.wasm?.hasThreads === false && { isInline: true }),
      ...(inHost && { inHost }),
      ...(gpuMemory && { gpuMemory }),
      ...(nvLinks && { nvLinks }),
      ...(chosen.backend === 'cuda' &&
        leastSharedBytes(machine.survey!.gpus.filter(({ id }) => shardDevices.includes(id)))),
    },
    notices: noticesFor(chosen, qubits, options, machine).concat(
      whyFewerThreads(machine.host, options),
    ),
  };
}

function networkFor({ backend, shardDevices }: Candidate, { survey }: Machine): Network {
  const ids = [...new Set(shardDevices)];
  return backend === 'cuda' && survey ? chooseNetwork(ids, survey) : 'switch';
}

/** Refuses the requests that have no fallback: named GPUs, and any under `--backend cuda`. */
export function checkGpusExist(options: PlacementOptions, machine: Machine): void {
  if (options.backend !== 'cuda' && !options.gpuIds) return;
  const gpus = usableGpus(machine);
  if (gpus.length === 0) {
    const flag = options.gpuIds ? '`gpuIds`' : "`backend: 'cuda'`";
    throw new DeviceError(
      `${flag} needs a GPU, and there is none${whyGpusLack(machine)}.\n` +
        `  Leave out ${flag} to run on the CPU.`,
    );
  }
  const known = gpus.map((gpu) => `${gpu.id} (${gpu.name})`).join(', ');
  const missing = options.gpuIds?.find((id) => !gpus.some((gpu) => gpu.id === id));
  const isShort = (options.gpus ?? 0) > gpus.length;
  const broken = brokenGpus(machine).find((gpu) => (options.gpuIds ? gpu.id === missing : isShort));
  if (broken) throw new DeviceError(`${describeBroken(broken)}.\n  Choose from ${known}.`);
  if (missing !== undefined) {
    throw new ArgumentError(`there is no GPU ${missing}.\n  Choose from ${known}.`);
  }
  if (isShort) {
    throw new ArgumentError(
      `${options.gpus} GPUs were asked for, and this machine has ${gpus.length}.\n` +
        `  Use \`gpus: ${gpus.length}\`, or \`shards: ${shardsAskedFor(options)}\` in its place ` +
        'to let shards share a GPU.',
    );
  }
}

/** Why work does not have all the GPUs that the user would expect, if the machine is the cause. */
export function whyFewerGpus(
  backend: Placement['backend'],
  options: PlacementOptions,
  machine: Machine,
): string[] {
  const asked = gpusAskedFor(options);
  const present = usableGpus(machine).length;
  if (asked !== undefined) {
    return asked > present
      ? [`asked for ${plural(asked, 'GPU')} and found ${present || 'none'}${whyGpusLack(machine)}`]
      : [];
  }
  const isFaulty =
    brokenGpus(machine).length > 0 || (machine.survey?.isFaulty && backend === 'cpu');
  return isFaulty ? [whyGpusLack(machine).slice(2, -1)] : [];
}

function noticesFor(
  chosen: Candidate,
  qubits: number,
  options: PlacementOptions,
  machine: Machine,
): string[] {
  const present = usableGpus(machine).length;
  const shards = chosen.shardDevices.length;
  const reasons = whyFewerGpus(chosen.backend, options, machine);
  if (chosen.inHost || (chosen.backend === 'cpu' && present > 0 && !keepsToCpu(options))) {
    const gpus = Math.min(present, gpusAskedFor(options) ?? present);
    const limit = options.gpuMemory === undefined ? '' : ' within `gpuMemory`';
    reasons.push(`the state does not fit on the ${gpus === 1 ? 'GPU' : `${gpus} GPUs`}${limit}`);
  }
  if (shards < shardsAskedFor(options)) {
    reasons.push(
      `a state of ${plural(qubits, 'qubit')} is too small for ${shardsAskedFor(options)} shards`,
    );
  }
  if (reasons.length === 0) return [];
  const where =
    chosen.backend === 'cpu' ? 'the CPU' : plural(new Set(chosen.shardDevices).size, 'GPU');
  const held = chosen.inHost
    ? `, with ${chosen.inHost.filter(Boolean).length} of them in host memory`
    : '';
  return [`${reasons.join(', and ')}; running ${plural(shards, 'shard')} on ${where}${held}`];
}

function whyGpusLack(machine: Machine): string {
  const reason = machine.survey?.unavailable ?? brokenGpus(machine).map(describeBroken).join('; ');
  return reason && ` (${reason})`;
}

function brokenGpus({ survey }: Machine): Gpu[] {
  return survey?.gpus.filter((gpu) => gpu.problem !== undefined) ?? [];
}

function describeBroken({ id, problem }: Gpu): string {
  return `GPU ${id} cannot be used: ${problem}`;
}
