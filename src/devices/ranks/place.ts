import { ArgumentError } from '../../errors.js';
import { asksForCuda } from '../candidates.js';
import { MOST_QUBITS_WITHOUT_CUDA, type PlacementChoice } from '../choose-placement.js';
import type { RankRoute } from '../native.js';
import { PLACEMENT_OPTION_NAMES, type PlacementOptions } from '../options.js';
import { chooseAcrossRanks } from './choose.js';
import type { Job } from './job.js';
import { surveyRanks, type RankSurvey } from './survey.js';

const ROUTES: readonly RankRoute[] = ['ipc', 'device', 'staged'];

/** `place`, for all ranks together. Only rank 0 gets the notices. */
export async function placeAcrossRanks(
  job: Job,
  qubits: number,
  options: PlacementOptions,
  startsCuda = asksForCuda(options) ||
    (options.backend !== 'cpu' && qubits > MOST_QUBITS_WITHOUT_CUDA),
): Promise<PlacementChoice & { surveys: RankSurvey[] }> {
  const channel = job.openChannel();
  const route = chooseRoute();
  const asked = [qubits, route, ...PLACEMENT_OPTION_NAMES.map((name) => options[name])];
  await job.checkSame('the size or the placement of a state', asked, channel);
  const surveys = await surveyRanks(job, channel, options, startsCuda);
  const { placement, owners, instructionSet, notices } = chooseAcrossRanks(
    qubits,
    options,
    surveys,
  );
  const share = async () => ({
    channel: await job.numberState(channel),
    owners: Float64Array.from(owners),
    hosts: Float64Array.from(job.hostNames, (name) => job.hostNames.indexOf(name)),
    route,
  });
  return {
    placement: { ...placement, ranks: { job, owners, instructionSet, share } },
    notices: job.rank === 0 ? notices : [],
    surveys,
  };
}

/** The fastest route that GPUs may take. */
function chooseRoute(): RankRoute {
  const name = process.env.QSIM_MPI_ROUTE || ROUTES[0];
  const route = ROUTES.find((known) => known === name);
  if (route) return route;
  throw new ArgumentError(`QSIM_MPI_ROUTE must be one of ${ROUTES.join(', ')}, not '${name}'.`);
}
