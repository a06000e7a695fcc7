// Placement for `qsim plan`, which need not be on the machine at hand.

import { OutOfMemoryError } from '../errors.js';
import { asksForCuda, type Machine } from '../placement/candidates.js';
import { choosePlacement, needsGpuSurvey, type PlacementChoice } from '../placement/choose.js';
import { checkPlacementOptions, gpusAskedFor } from '../placement/options.js';
import type { PlacementOptions } from '../placement/options.js';
import { joinRanks, surveyGpus, surveyHost } from '../platform/index.js';
import { plural } from '../wording.js';

/** More than the largest state needs. */
const AMPLE_BYTES = 2 ** 64;

/**
 * Where `place` would put a state. If this machine lacks the GPUs or the memory for it, this is
 * where it would go on a machine that had them, and a notice says so.
 */
export async function placeAnywhere(
  qubits: number,
  options: PlacementOptions,
): Promise<PlacementChoice> {
  checkPlacementOptions(options);
  const job = await joinRanks(options.mpi);
  if (job) return (await import('./ranks/place.js')).placeAcrossRanks(job, qubits, options);
  const host = surveyHost();
  const survey = needsGpuSurvey(qubits, options, host) ? await surveyGpus() : undefined;
  const present = survey?.gpus.map((gpu) => gpu.id) ?? [];
  const onHypotheticalMachine = (ids: readonly number[], notice: string): PlacementChoice => {
    const gpus = ids.map((id) => ({
      id,
      name: '',
      uuid: '',
      freeBytes: AMPLE_BYTES,
      totalBytes: AMPLE_BYTES,
    }));
    const machine: Machine = {
      host: { ...host, freeBytes: AMPLE_BYTES },
      survey: { gpus, peerAccess: [] },
    };
    const { placement, notices } = choosePlacement(qubits, options, machine);
    return { placement, notices: [notice, ...notices] };
  };

  const count = gpusAskedFor(options) ?? 1;
  const wanted = options.gpuIds ?? Array.from({ length: count }, (_, id) => id);
  if (asksForCuda(options) && !wanted.every((id) => present.includes(id))) {
    const found = plural(present.length, 'GPU');
    return onHypotheticalMachine(
      wanted,
      `this machine has ${found}; planning for one that has those asked for`,
    );
  }
  try {
    return choosePlacement(qubits, options, { host, survey });
  } catch (error) {
    if (!(error instanceof OutOfMemoryError)) throw error;
    const refusal = error.message.replace(/\n\s*/g, ' ');
    return onHypotheticalMachine(present, `planning as if there were room: ${refusal}`);
  }
}
