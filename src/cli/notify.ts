import { findLaunch, joinedRanks, joinedWorld } from '../platform/launcher.js';
import { withFlags } from './failure.js';
import { tell } from './terminal.js';

export function notify(notices: readonly string[]): void {
  for (const notice of notices) onWarning(`note: ${withFlags(notice)}`);
}

/** Writes a line to stderr, such as a warning of the reader's. Of several ranks, only rank 0 does. */
export function onWarning(line: string): void {
  if (joinedRanks() === undefined || ((joinedWorld() ?? findLaunch())?.rank ?? 0) === 0) tell(line);
}
