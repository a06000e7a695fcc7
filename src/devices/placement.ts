import { inspect } from 'node:util';
import { ArgumentError } from '../errors.js';
import { openGpus, surveyGpus } from './addon.js';
import { choosePlacement, needsGpuSurvey, type PlacementChoice } from './choose-placement.js';
import { surveyHost } from './host.js';
import { joinRanks } from './launcher.js';
import { checkPlacementOptions, type PlacementOptions } from './options.js';

/**
 * Decides where on this machine, or among the ranks, a state is to live, and allocates nothing.
 * Refuses bad options and a state that does not fit.
 * CUDA is started only if the choice depends on it.
 */
export async function place(qubits: number, options: PlacementOptions): Promise<PlacementChoice> {
  checkPlacementOptions(options);
  checkQubits(qubits);
  const job = await joinRanks(options.mpi);
  if (job) return job.place(qubits, options);
  const host = surveyHost();
  if (!needsGpuSurvey(qubits, options, host)) return choosePlacement(qubits, options, { host });
  // Only the GPUs that are chosen get a context. What they then say may change the choice.
  let survey = await surveyGpus();
  for (const opened = new Set<number>(); ;) {
    const choice = choosePlacement(qubits, options, { host, survey });
    const { backend, shardDevices } = choice.placement;
    const fresh =
      backend === 'cuda' ? [...new Set(shardDevices)].filter((id) => !opened.has(id)) : [];
    if (fresh.length === 0) return choice;
    for (const id of fresh) opened.add(id);
    survey = await openGpus(survey, fresh);
  }
}

/** Reports a placement's notices as process warnings. */
export function warn(notices: readonly string[]): void {
  for (const notice of notices) {
    process.emitWarning(notice, { type: 'QsimWarning', code: 'QSIM_PLACEMENT' });
  }
}

function checkQubits(qubits: number): void {
  if (!Number.isInteger(qubits) || qubits < 1) {
    throw new ArgumentError(`qubits must be a whole number of at least 1, not ${inspect(qubits)}.`);
  }
}
