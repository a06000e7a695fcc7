import { chooseForBatch, type BatchNeeds } from '../placement/choose-for-batch.js';
import type { PlacementOptions } from '../placement/options.js';
import type { GpuSurvey } from '../placement/types.js';
import {
  chooseInstructionSet,
  hostFor,
  surveyGpus,
  surveyHost,
  type Job,
} from '../platform/index.js';
import { InlineCrew, LocalCrew, type BatchChoice } from './crew.js';
import { openChosen } from './place.js';
import type { RecentSurveys } from './recent-surveys.js';

/** Thousands of states of this size fit wherever a recent survey found room. */
const SMALL_STATE_BYTES = 2 ** 18;

/** Decides where a batch is to run, and allocates nothing. Gives nothing if a member does not fit. */
export async function placeBatch(
  needs: BatchNeeds,
  options: PlacementOptions,
  surveys: RecentSurveys,
  job: Job | undefined,
): Promise<BatchChoice | undefined> {
  const choice = job
    ? await (await import('./ranks/place.js')).placeBatchAcrossRanks(job, needs, options)
    : await placeHere(needs, options, surveys);
  return choice.placement.devices.every(({ memoryBytes }) => memoryBytes >= needs.stateBytes)
    ? choice
    : undefined;
}

async function placeHere(
  needs: BatchNeeds,
  options: PlacementOptions,
  surveys: RecentSurveys,
): Promise<BatchChoice> {
  const isSmall = needs.stateBytes <= SMALL_STATE_BYTES;
  const host = hostFor(options.backend, isSmall ? surveys.host() : surveyHost());
  const instructionSet = chooseInstructionSet(options.backend);
  const choose = (survey?: GpuSurvey) =>
    chooseForBatch(needs, options, { host, survey }, instructionSet);
  const gpusOf = (survey: GpuSurvey) => {
    const { backend, devices } = choose(survey).placement;
    return backend === 'cuda' ? devices.map(({ id }) => id) : [];
  };
  let survey = needs.gpuSeconds !== undefined && isSmall ? surveys.gpus() : undefined;
  const isReady = (known: GpuSurvey) => gpusOf(known).every((id) => known.gpus[id].isOpen);
  if (needs.gpuSeconds !== undefined && !(survey && isReady(survey))) {
    survey = await openChosen(await surveyGpus(), gpusOf);
    surveys.remember(survey);
  }
  const { placement, notices } = choose(survey);
  const hire = (isShort: boolean) =>
    isShort && placement.backend !== 'cuda' ? new InlineCrew(placement) : new LocalCrew(placement);
  return { placement, notices, hire };
}
