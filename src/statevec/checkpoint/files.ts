// What saving and loading share: paths, the errors of files, and steps that all ranks take together.

import { ArgumentError, DeviceError, QsimError } from '../../errors.js';
import { explainFileError } from '../../platform/index.js';
import type { ShardedState } from '../sharded-state.js';
import { Unreadable, type Format } from './format.js';
import { NPY_FORMAT } from './npy-format.js';
import { QSIM_FORMAT } from './qsim-format.js';

export function formatOf(path: string): Format {
  return path.toLowerCase().endsWith('.npy') ? NPY_FORMAT : QSIM_FORMAT;
}

/** The error that a user should see for one that came of using the file at `path`. */
export function explain(error: unknown, action: 'save' | 'load', path: string): unknown {
  return error instanceof Unreadable ? error.about(path) : explainFileError(error, action, path);
}

/** Every rank does its own `work`, and waits for the others. If any fails, all throw. */
export async function together(
  state: ShardedState,
  action: 'save' | 'load',
  path: string,
  work: () => Promise<void>,
): Promise<void> {
  let failure: { isBadInput: boolean; message: string } | undefined;
  try {
    await work();
  } catch (cause) {
    const error = explain(cause, action, path);
    if (!(error instanceof QsimError) || !state.placement.ranks) throw error;
    failure = { isBadInput: error instanceof ArgumentError, message: error.message };
  }
  for (const [rank, told] of (await state.team.gather(failure)).entries()) {
    if (!told) continue;
    const message = rank === 0 ? told.message : `on rank ${rank}, ${told.message}`;
    throw told.isBadInput ? new ArgumentError(message) : new DeviceError(message);
  }
}

/** Runs `work` for each item, a few at a time, so that the devices, the hashing and the disk overlap. */
export async function overlapped<Item>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const AT_ONCE = 4;
  const shared = (function* () {
    yield* items;
  })();
  // A worker that fails closes the generator, which stops the others.
  const workers = Array.from({ length: AT_ONCE }, async () => {
    for (const item of shared) await work(item);
  });
  await Promise.allSettled(workers);
  await Promise.all(workers);
}

/** The indices that this process holds when the state is in index order. */
export function ownIndices({ layout, shards, team }: ShardedState): { start: number; end: number } {
  const below = (limit: number) =>
    (2 ** layout.qubits / shards.length) * shards.filter(({ rank }) => rank < limit).length;
  return { start: below(team.rank), end: below(team.rank + 1) };
}

/** The first index of each block of `size` amplitudes that has some of this rank's. */
export function* ownBlocks(state: ShardedState, size: number, limit = Infinity): Generator<number> {
  const { start, end: own } = ownIndices(state);
  const end = Math.min(own, limit);
  for (let index = start - (start % size); start < end && index < end; index += size) yield index;
}
