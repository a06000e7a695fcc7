// A command as one rank of an MPI job. Rank 0 speaks for all, so that there is one result or one error.

import { setTimeout } from 'node:timers/promises';
import type { MpiChoice } from '../placement/options.js';
import type { Job } from '../platform/job.js';
import { findLaunch, joinRanks } from '../platform/launcher.js';
import type { Farewell } from '../platform/native.js';
import type { CommandOutcome } from './failure.js';

/** How long a rank that has failed waits for rank 0 to say so, and rank 0 to learn the cause. */
const PATIENCE_MS = { forReport: 10_000, forCause: 3000 };
const POLL_MS = 10;

type RankAttempt = (prepare?: () => Promise<void>) => Promise<CommandOutcome>;

/** `attempt` runs the command after `prepare`. Resolves to what this rank is to print. */
export async function runAsRank(
  words: readonly string[],
  mpi: MpiChoice,
  attempt: RankAttempt,
): Promise<CommandOutcome> {
  let job: Job | undefined;
  const outcome = await attempt(async () => {
    job = await joinRanks(mpi);
    await job?.checkSame('their command lines', withoutSeed(words));
  });
  const { status, message = '', isConsequence = false } = outcome;

  if (job === undefined) {
    // The launcher ends all ranks when one exits, which must not be before rank 0 has spoken.
    if ((findLaunch()?.rank ?? 0) === 0) return outcome;
    await setTimeout(PATIENCE_MS.forCause);
    return { status };
  }
  if (job.rank === 0) {
    if (!isConsequence) return outcome;
    const isCause = (farewell: Farewell) => farewell.status !== 0 && !farewell.isConsequence;
    const cause = await awaitFarewell(job, isCause, PATIENCE_MS.forCause);
    return cause
      ? { status: cause.status, message: `rank ${cause.rank}: ${cause.message}` }
      : outcome;
  }
  if (status === 0) return { status };
  job.announce({ status, isConsequence, message });
  const report = await awaitFarewell(job, ({ rank }) => rank === 0, PATIENCE_MS.forReport);
  return report?.status
    ? { status: report.status }
    : { status, message: `rank ${job.rank}: ${message}` };
}

async function awaitFarewell(job: Job, isWanted: (farewell: Farewell) => boolean, ms: number) {
  for (const deadline = performance.now() + ms; performance.now() < deadline;) {
    const found = job.native.farewells().find(isWanted);
    if (found) return found;
    await setTimeout(POLL_MS);
  }
  return undefined;
}

/** Rank 0's seed is used, so the others' may be anything. */
function withoutSeed(words: readonly string[]): string[] {
  return words.filter((word, at) => !/^--seed(=|$)/.test(word) && words[at - 1] !== '--seed');
}
