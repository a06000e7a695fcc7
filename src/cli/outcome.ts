import { MPI_CHOICES, type MpiChoice } from '../placement/options.js';
import { isAnotherRanksFailure } from '../platform/addon.js';
import { findLaunch } from '../platform/launcher.js';
import { dispatch } from './commands.js';
import { EXIT_STATUS, LateFailure, describeFailure, type CommandOutcome } from './failure.js';

/** Does what the words after `qsim` ask, with the other ranks if there are any. */
export async function outcomeOf(
  words: readonly string[],
  signal: AbortSignal,
): Promise<CommandOutcome> {
  const attempt = async (prepare?: () => Promise<void>): Promise<CommandOutcome> => {
    try {
      await prepare?.();
      return { status: 0, output: await dispatch(words, signal) };
    } catch (error) {
      if (!(error instanceof LateFailure)) return failureOf(error, signal);
      return { ...failureOf(error.cause, signal), output: error.output };
    }
  };
  const mpi = mpiFlagOf(words);
  if (mpi === 'off' || (mpi === 'auto' && !findLaunch())) return attempt();
  return (await import('./ranks.js')).runAsRank(words, mpi, attempt);
}

export function failureOf(error: unknown, signal: AbortSignal): CommandOutcome {
  // Ranks stop together, so the interrupt may have come to another.
  const isInterrupted = signal.aborted || (error instanceof Error && error.name === 'AbortError');
  if (isInterrupted) return { message: 'interrupted', status: EXIT_STATUS.interrupted };
  return { ...describeFailure(error), isConsequence: isAnotherRanksFailure(error) };
}

/** Ranks join before the flags are read, so that a bad flag too is reported once. */
function mpiFlagOf(words: readonly string[]): MpiChoice {
  const values = words.flatMap((word, at) =>
    word === '--mpi' ? words[at + 1] : word.startsWith('--mpi=') ? word.slice('--mpi='.length) : [],
  );
  return MPI_CHOICES.find((choice) => choice === values.at(-1)) ?? 'auto';
}
