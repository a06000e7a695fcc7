// Writes a state beside its path and then renames it, so that an earlier file is replaced whole or
// not at all. Each rank writes its own part.

import type { ProgressSink } from '../../control/progress.js';
import {
  dirname,
  inspectPath,
  open,
  rename,
  rethrowNative,
  withPartialFile,
} from '../../platform/index.js';
import type { Destination, FileHandle } from '../../platform/index.js';
import { putInIndexOrder } from '../access.js';
import type { ShardedState } from '../sharded-state.js';
import { formatOf, overlapped, ownBlocks, ownIndices, together } from './files.js';
import { MAX_BLOCK_BITS, amplitudePosition, checksumOf, checksumPosition } from './format.js';
import type { Contents } from './format.js';

/** Refuses a path that cannot be saved to. Rank 0 looks, for all. */
export async function findDestination(state: ShardedState, path: string): Promise<Destination> {
  let found: Destination | undefined;
  state.team.expect(path);
  await together(state, 'save', path, async () => {
    if (state.team.rank === 0) found = await inspectPath(path);
  });
  return (await state.team.gather(found))[0]!;
}

export async function saveState(
  state: ShardedState,
  path: string,
  report?: ProgressSink,
): Promise<void> {
  await putInIndexOrder(state);
  const { qubits, globalBits } = state.layout;
  const format = formatOf(path);
  const blockBits = Math.min(qubits - globalBits, MAX_BLOCK_BITS);
  const shape = { qubits, precision: state.placement.precision, blockBits };
  const header = format.encode(shape);
  const contents = { ...shape, headerBytes: header.length, hasChecksums: format.hasChecksums };
  const step = (work: () => Promise<void>) => together(state, 'save', path, work);
  const onRankZero = (work: () => Promise<void>) =>
    step(async () => (state.team.rank === 0 ? work() : undefined));

  const { target, mode } = await findDestination(state, path);
  const [partial] = await state.team.gather(`${target}.${crypto.randomUUID().slice(0, 8)}.partial`);
  await withPartialFile(partial, async () => {
    await onRankZero(() => withFile(partial, 'wx', (file) => writeFully(file, header, 0), mode));
    await step(() =>
      withFile(partial, 'r+', (file) => writeOwnPart(state, file, contents, report)),
    );
    await onRankZero(async () => {
      await rename(partial, target);
      // Not every file system can flush a folder, and the file is whole either way.
      await withFile(dirname(target), 'r', async () => {}).catch(() => undefined);
    });
  });
}

function writeOwnPart(
  state: ShardedState,
  file: FileHandle,
  contents: Contents,
  report?: ProgressSink,
) {
  const size = 2 ** contents.blockBits;
  const shardSize = 2 ** contents.qubits / state.shards.length;
  const { start, end } = ownIndices(state);
  return overlapped(ownBlocks(state, size), async (index) => {
    report?.((index - start) / (end - start));
    const block = await state.native
      .readOwn(Math.floor(index / shardSize), index % shardSize, size)
      .catch(rethrowNative);
    await writeFully(file, block, amplitudePosition(contents, index));
    if (!contents.hasChecksums) return;
    await writeFully(file, await checksumOf(block), checksumPosition(contents, index / size));
  });
}

/** What `use` wrote is on the disk when this resolves. A new file is no more open than `mode`. */
async function withFile(
  path: string,
  flags: string,
  use: (file: FileHandle) => Promise<void>,
  mode = 0o666,
) {
  const file = await open(path, flags, mode | 0o600);
  try {
    await use(file);
    await file.sync();
  } finally {
    await file.close();
  }
}

async function writeFully(file: FileHandle, bytes: Uint8Array, position: number): Promise<void> {
  for (let done = 0; done < bytes.length;) {
    done += (await file.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
  }
}
