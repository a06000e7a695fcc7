import { checkCount } from '../options.js';
import { choosePlacement, needsGpuSurvey, type PlacementChoice } from '../placement/choose.js';
import { checkPlacementOptions, type PlacementOptions } from '../placement/options.js';
import type { GpuSurvey, Host } from '../placement/types.js';
import { hostFor, joinRanks, openGpus, surveyGpus, surveyHost, warn } from '../platform/index.js';

/**
 * Decides where on this machine, or among the ranks, a state is to live, and allocates nothing.
 * Refuses bad options and a state that does not fit.
 * CUDA is started only if the choice depends on it. `gates` is about how many the state is to run.
 */
export async function place(
  qubits: number,
  options: PlacementOptions,
  { lookAtHost = surveyHost, gates }: { lookAtHost?: () => Host; gates?: number } = {},
): Promise<PlacementChoice> {
  checkPlacementOptions(options);
  checkCount('qubits', qubits);
  const job = await joinRanks(options.mpi);
  if (job) return (await import('./ranks/place.js')).placeAcrossRanks(job, qubits, options);
  const host = hostFor(options.backend, lookAtHost());
  const choose = (survey?: GpuSurvey) => choosePlacement(qubits, options, { host, survey }, gates);
  const survey = needsGpuSurvey(qubits, options, host)
    ? await openChosen(await surveyGpus(), (survey) => {
        const { backend, shardDevices } = choose(survey).placement;
        return backend === 'cuda' ? shardDevices : [];
      })
    : undefined;
  return choose(survey);
}

/** Only the GPUs that are chosen get a context. What they then say may change the choice. */
export async function openChosen(
  survey: GpuSurvey,
  choose: (survey: GpuSurvey) => readonly number[],
): Promise<GpuSurvey> {
  for (const opened = new Set<number>(); ;) {
    const fresh = [...new Set(choose(survey))].filter((id) => !opened.has(id));
    if (fresh.length === 0) return survey;
    for (const id of fresh) opened.add(id);
    survey = await openGpus(survey, fresh);
  }
}

/** Reports a placement's notices as process warnings. */
export function warnOf(notices: readonly string[]): void {
  for (const notice of notices) warn(notice, 'QSIM_PLACEMENT');
}
