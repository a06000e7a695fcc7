import type { GpuSurvey, Host } from '../placement/types.js';
import { surveyHost } from '../platform/index.js';

/** A survey is good for so long. Small runs may come thousands of times in it. */
const MAX_AGE_MS = 1000;
/** About what it takes to have a GPU ready for a batch, the first time and later. */
const START_SECONDS = { first: 0.6, later: 0.003 };

/** What the machine was like a moment ago, which is enough for work that takes little of it. */
export class RecentSurveys {
  private lastHost: { at: number; host: Host } | undefined;
  private lastGpus: { at: number; survey: GpuSurvey } | undefined;

  host(): Host {
    if (!isRecent(this.lastHost)) this.lastHost = { at: performance.now(), host: surveyHost() };
    return this.lastHost!.host;
  }

  gpus(): GpuSurvey | undefined {
    return isRecent(this.lastGpus) ? this.lastGpus!.survey : undefined;
  }

  remember(survey: GpuSurvey): void {
    this.lastGpus = { at: performance.now(), survey };
  }

  forget(): void {
    this.lastHost = this.lastGpus = undefined;
  }

  /** Ranks must all give the same answer, so they do not go by what they have started. */
  startSeconds(isRank: boolean): number {
    return !isRank && this.lastGpus?.survey.gpus.some(({ isOpen }) => isOpen)
      ? START_SECONDS.later
      : START_SECONDS.first;
  }
}

function isRecent(last: { at: number } | undefined): boolean {
  return last !== undefined && performance.now() - last.at < MAX_AGE_MS;
}
