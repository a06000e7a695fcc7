// Reads a state into a store of any placement. Each rank reads and checks its own part.

import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import { rethrowNative } from '../../devices/addon.js';
import { newAmplitudes } from '../../devices/precision.js';
import { LARGEST_PART } from '../access.js';
import type { Store } from '../store.js';
import { explain, formatOf, overlapped, ownBlocks, together } from './files.js';
import {
  CHECKSUM_BYTES,
  Unreadable,
  amplitudePosition,
  checksumOf,
  checksumPosition,
  damaged,
  fileBytes,
  type Contents,
} from './format.js';

const LONGEST_HEADER = 2 ** 16;
/** A pipe must be refused, not waited for. */
const FLAGS = constants.O_RDONLY | constants.O_NONBLOCK;

/** What a file holds. It is synchronous, so that ranks go on to place states in the order of the calls. */
export function readContents(path: string): Contents {
  let descriptor: number | undefined;
  try {
    return contentsOf((descriptor = openSync(path, FLAGS)), path);
  } catch (error) {
    throw explain(error, 'load', path);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Replaces the state. If it rejects, the store no longer holds one. */
export async function loadState(store: Store, path: string): Promise<void> {
  store.reset();
  const { layout, native } = store;
  let contents: Contents | undefined;
  await together(store, 'load', path, async () => {
    const file = await open(path, FLAGS);
    try {
      contents = contentsOf(file.fd, path);
      if (contents.qubits !== layout.qubits) throw new Unreadable('it changed while it was read.');
      await readOwnPart(store, file, contents);
    } finally {
      await file.close();
    }
  });
  store.expect([path, contents]);
  layout.asleep -= layout.qubitWires;
  const shards = new Float64Array(layout.awakeShards());
  const parts = await native.weigh(layout.awakeLocalBits, 0, shards, 0).catch(rethrowNative);
  layout.norm = Math.sqrt(parts.reduce((sum, part) => sum + part));
  if (!(layout.norm <= LARGEST_PART)) {
    throw new Unreadable(
      `the length of its state is ${layout.norm}.\n` +
        `  It must be finite, and no more than ${LARGEST_PART.toExponential()}.`,
    ).about(path);
  }
}

function contentsOf(descriptor: number, path: string): Contents {
  const status = fstatSync(descriptor);
  if (!status.isFile()) throw new Unreadable('it is not a plain file.');
  const buffer = Buffer.alloc(LONGEST_HEADER);
  const start = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, 0));
  const format = formatOf(path);
  if (!start.subarray(0, format.magic.length).equals(format.magic)) {
    throw new Unreadable(
      'it does not start as a saved state does.\n' +
        "  A path that ends in .npy is read in NumPy's format, and any other in qsim's.",
    );
  }
  const contents = { ...format.decode(start), hasChecksums: format.hasChecksums };
  const expected = fileBytes(contents);
  if (status.size === expected) return contents;
  const fault = status.size < expected ? 'cut short' : 'too long';
  throw damaged(`it is ${fault}, with ${status.size} bytes in place of ${expected}`);
}

function readOwnPart(store: Store, file: FileHandle, contents: Contents) {
  const size = 2 ** contents.blockBits;
  const shardSize = 2 ** contents.qubits / store.shards.length;
  const count = Math.min(size, shardSize);
  return overlapped(ownBlocks(store, size), async (first) => {
    const block = await readBlock(file, contents, first);
    const isAlike = contents.precision === store.placement.precision;
    const values = isAlike ? block : store.newAmplitudes(size);
    if (!isAlike) values.set(block);
    for (let at = 0; at < size; at += count) {
      // A write to another rank's shard does nothing.
      const part = values.subarray(2 * at, 2 * (at + count));
      store.native.write(Math.floor((first + at) / shardSize), (first + at) % shardSize, part);
    }
    await store.native.drain().catch(rethrowNative);
  });
}

async function readBlock(file: FileHandle, contents: Contents, first: number) {
  const size = 2 ** contents.blockBits;
  const block = newAmplitudes(contents.precision, size);
  const bytes = new Uint8Array(block.buffer as ArrayBuffer);
  await readFully(file, bytes, amplitudePosition(contents, first));
  if (!contents.hasChecksums) return block;
  const expected = Buffer.alloc(CHECKSUM_BYTES);
  await readFully(file, expected, checksumPosition(contents, first / size));
  if (expected.equals(await checksumOf(bytes))) return block;
  throw damaged(`it is corrupt: amplitudes ${first} to ${first + size - 1} fail their checksum`);
}

async function readFully(file: FileHandle, into: Uint8Array, position: number): Promise<void> {
  for (let done = 0; done < into.length;) {
    const { bytesRead } = await file.read(into, done, into.length - done, position + done);
    if (bytesRead === 0) throw damaged('it was cut short while it was read');
    done += bytesRead;
  }
}
