// Writes a state beside its path and then renames it, so that an earlier file is replaced whole or
// not at all. Each rank writes its own part.

import { randomBytes } from 'node:crypto';
import { open, rename, type FileHandle } from 'node:fs/promises';
import { dirname } from 'node:path';
import { rethrowNative } from '../../devices/addon.js';
import { inspectPath, withPartialFile, type Destination } from '../../files.js';
import type { Report } from '../progress.js';
import type { Store } from '../store.js';
import { formatOf, overlapped, ownBlocks, together } from './files.js';
import {
  MAX_BLOCK_BITS,
  amplitudePosition,
  checksumOf,
  checksumPosition,
  type Contents,
} from './format.js';

/** Refuses a path that cannot be saved to. Rank 0 looks, for all. */
export async function findDestination(store: Store, path: string): Promise<Destination> {
  let found: Destination | undefined;
  store.expect(path);
  await together(store, 'save', path, async () => {
    if (store.rank === 0) found = await inspectPath(path);
  });
  return (await store.gather(found))[0]!;
}

/** The store must be in index order. */
export async function saveState(store: Store, path: string, report?: Report): Promise<void> {
  const { qubits, globalBits } = store.layout;
  const format = formatOf(path);
  const blockBits = Math.min(qubits - globalBits, MAX_BLOCK_BITS);
  const state = { qubits, precision: store.placement.precision, blockBits };
  const header = format.encode(state);
  const contents = { ...state, headerBytes: header.length, hasChecksums: format.hasChecksums };
  const step = (work: () => Promise<void>) => together(store, 'save', path, work);
  const onRankZero = (work: () => Promise<void>) =>
    step(async () => (store.rank === 0 ? work() : undefined));

  const { target, mode } = await findDestination(store, path);
  const [partial] = await store.gather(`${target}.${randomBytes(4).toString('hex')}.partial`);
  await withPartialFile(partial, async () => {
    await onRankZero(() => withFile(partial, 'wx', (file) => writeFully(file, header, 0), mode));
    await step(() =>
      withFile(partial, 'r+', (file) => writeOwnPart(store, file, contents, report)),
    );
    await onRankZero(async () => {
      await rename(partial, target);
      // Not every file system can flush a folder, and the file is whole either way.
      await withFile(dirname(target), 'r', async () => {}).catch(() => undefined);
    });
  });
}

function writeOwnPart(store: Store, file: FileHandle, contents: Contents, report?: Report) {
  const size = 2 ** contents.blockBits;
  const shardSize = 2 ** contents.qubits / store.shards.length;
  const { start, end } = store.ownIndices;
  return overlapped(ownBlocks(store, size), async (index) => {
    report?.((index - start) / (end - start));
    const block = await store.native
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
