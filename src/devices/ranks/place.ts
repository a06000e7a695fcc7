import { ArgumentError } from '../../errors.js';
import { asksForCuda } from '../../placement/candidates.js';
import {
  chooseAcrossRanks,
  chooseForBatchAcrossRanks,
} from '../../placement/choose-across-ranks.js';
import type { RankSurvey } from '../../placement/choose-across-ranks.js';
import type { BatchNeeds } from '../../placement/choose-for-batch.js';
import { MAX_QUBITS_WITHOUT_CUDA, type PlacementChoice } from '../../placement/choose.js';
import { PLACEMENT_OPTION_NAMES, type PlacementOptions } from '../../placement/options.js';
import type { RankRoute } from '../../placement/types.js';
import { environment, type Job } from '../../platform/index.js';
import { LocalCrew, type BatchChoice } from '../crew.js';
import { RankCrew } from './crew.js';
import { surveyRanks } from './survey.js';

const ROUTES: readonly RankRoute[] = ['ipc', 'device', 'staged'];

/** `place`, for all ranks together. Only rank 0 gets the notices. */
export async function placeAcrossRanks(
  job: Job,
  qubits: number,
  options: PlacementOptions,
  startsCuda = asksForCuda(options) ||
    (options.backend !== 'cpu' && qubits > MAX_QUBITS_WITHOUT_CUDA),
): Promise<PlacementChoice & { surveys: RankSurvey[] }> {
  const channel = job.openChannel();
  const bestRoute = chooseRoute();
  const asked = [qubits, bestRoute, ...PLACEMENT_OPTION_NAMES.map((name) => options[name])];
  await job.checkSame('the size or the placement of a state', asked, channel);
  const surveys = await surveyRanks(job, channel, options, startsCuda);
  const { placement, owners, processors, link, instructionSet, notices } = chooseAcrossRanks(
    qubits,
    options,
    surveys,
  );
  // The pages of a paged state are not where another rank could map them.
  const route = placement.inHost ? 'staged' : bestRoute;
  const share = async () => ({
    channel: await job.numberState(channel),
    owners: Float64Array.from(owners),
    hosts: Float64Array.from(job.hostNames, (name) => job.hostNames.indexOf(name)),
    route,
  });
  return {
    placement: {
      ...placement,
      ranks: {
        job,
        owners,
        processors,
        link: route === 'staged' ? 'staged' : link,
        instructionSet,
        share,
      },
    },
    notices: job.rank === 0 ? notices : [],
    surveys,
  };
}

/** `placeBatch`, for all ranks together. */
export async function placeBatchAcrossRanks(
  job: Job,
  needs: BatchNeeds,
  options: PlacementOptions,
): Promise<BatchChoice> {
  const channel = job.openChannel();
  const asked = [needs, ...PLACEMENT_OPTION_NAMES.map((name) => options[name])];
  await job.checkSame('the size or the placement of a state', asked, channel);
  const surveys = await surveyRanks(job, channel, options, needs.gpuSeconds !== undefined);
  const { placement, notices } = chooseForBatchAcrossRanks(options, surveys, job.rank);
  return {
    placement,
    notices: job.rank === 0 ? notices : [],
    isOnRanks: true,
    hire: () => new RankCrew(job, channel, new LocalCrew(placement)),
  };
}

/** The fastest route that GPUs may take. */
function chooseRoute(): RankRoute {
  const name = environment('QSIM_MPI_ROUTE') || ROUTES[0];
  const route = ROUTES.find((known) => known === name);
  if (route) return route;
  throw new ArgumentError(`QSIM_MPI_ROUTE must be one of ${ROUTES.join(', ')}, not '${name}'.`);
}
