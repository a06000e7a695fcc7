// Reads a state into a state of any placement. Each rank reads and checks its own part.

import { ArgumentError } from '../../errors.js';
import { newAmplitudes, type Precision } from '../../placement/precision.js';
import { maskOf } from '../../plan/bits.js';
import {
  READ_AT_ONCE,
  closeSync,
  fstatSync,
  open,
  openSync,
  readSync,
  rethrowNative,
} from '../../platform/index.js';
import type { FileHandle } from '../../platform/index.js';
import { MAX_PART } from '../access.js';
import type { ShardedState } from '../sharded-state.js';
import { explain, formatOf, overlapped, ownBlocks, together } from './files.js';
import {
  CHECKSUM_BYTES,
  Unreadable,
  amplitudePosition,
  checksumOf,
  checksumPosition,
  damaged,
  fileBytes,
  startsWith,
} from './format.js';
import type { Contents } from './format.js';

const MAX_HEADER = 2 ** 16;

/** What a file holds. It is synchronous, so that ranks go on to place states in the order of the calls. */
export function readContents(path: string): Contents {
  let descriptor: number | undefined;
  try {
    return contentsOf((descriptor = openSync(path, READ_AT_ONCE)), path);
  } catch (error) {
    throw explain(error, 'load', path);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** The precision of a saved state, which must have this many qubits. */
export function precisionOf(path: string, qubits: number): Precision {
  const contents = readContents(path);
  if (contents.qubits === qubits) return contents.precision;
  throw new ArgumentError(
    `${path} holds a state of ${contents.qubits} qubits, and the circuit has ${qubits}.\n` +
      '  Declare as many qubits as were saved.',
  );
}

/** Replaces the state with one of its first `qubits`. If it rejects, the state no longer holds one. */
export async function loadState(
  state: ShardedState,
  path: string,
  qubits = state.layout.qubits,
): Promise<void> {
  state.reset();
  const { native } = state;
  const layout = state.layout.with({
    asleep: state.layout.asleep - maskOf(state.layout.wireOf.slice(0, qubits)),
  });
  let contents: Contents | undefined;
  await together(state, 'load', path, async () => {
    const file = await open(path, READ_AT_ONCE);
    try {
      contents = contentsOf(file.fd, path);
      if (contents.qubits !== qubits) throw new Unreadable('it changed while it was read.');
      await readOwnPart(state, file, contents);
    } finally {
      await file.close();
    }
  });
  state.team.expect([path, contents]);
  const shards = new Float64Array(layout.awakeShards());
  const parts = await native.weigh(layout.awakeLocalBits, 0, shards, 0).catch(rethrowNative);
  const norm = Math.sqrt(parts.reduce((sum, part) => sum + part));
  state.planner.restart(layout.with({ norm }));
  if (!(norm <= MAX_PART)) {
    throw new Unreadable(
      `the length of its state is ${norm}.\n` +
        `  It must be finite, and no more than ${MAX_PART.toExponential()}.`,
    ).about(path);
  }
}

function contentsOf(descriptor: number, path: string): Contents {
  const status = fstatSync(descriptor);
  if (!status.isFile()) throw new Unreadable('it is not a plain file.');
  const buffer = new Uint8Array(MAX_HEADER);
  const start = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, 0));
  const format = formatOf(path);
  if (!startsWith(start, format.magic)) {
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

function readOwnPart(state: ShardedState, file: FileHandle, contents: Contents) {
  const size = 2 ** contents.blockBits;
  const shardSize = 2 ** state.layout.qubits / state.shards.length;
  const count = Math.min(size, shardSize);
  return overlapped(ownBlocks(state, size, 2 ** contents.qubits), async (first) => {
    const block = await readBlock(file, contents, first);
    const isAlike = contents.precision === state.placement.precision;
    const values = isAlike ? block : state.newAmplitudes(size);
    if (!isAlike) values.set(block);
    for (let at = 0; at < size; at += count) {
      // A write to another rank's shard does nothing.
      const part = values.subarray(2 * at, 2 * (at + count));
      state.native.write(Math.floor((first + at) / shardSize), (first + at) % shardSize, part);
    }
    await state.native.drain().catch(rethrowNative);
  });
}

async function readBlock(file: FileHandle, contents: Contents, first: number) {
  const size = 2 ** contents.blockBits;
  const block = newAmplitudes(contents.precision, size);
  const bytes = new Uint8Array(block.buffer as ArrayBuffer);
  await readFully(file, bytes, amplitudePosition(contents, first));
  if (!contents.hasChecksums) return block;
  const expected = new Uint8Array(CHECKSUM_BYTES);
  await readFully(file, expected, checksumPosition(contents, first / size));
  if (startsWith(expected, await checksumOf(bytes))) return block;
  throw damaged(`it is corrupt: amplitudes ${first} to ${first + size - 1} fail their checksum`);
}

async function readFully(file: FileHandle, into: Uint8Array, position: number): Promise<void> {
  for (let done = 0; done < into.length;) {
    const { bytesRead } = await file.read(into, done, into.length - done, position + done);
    if (bytesRead === 0) throw damaged('it was cut short while it was read');
    done += bytesRead;
  }
}
