// Copies amplitudes between a store and the host.

import { rethrowNative } from '../devices/addon.js';
import type { Amplitudes } from '../devices/native.js';
import { ArgumentError } from '../errors.js';
import { and } from '../plan/bits.js';
import { cosine, sine } from '../plan/turns.js';
import type { Store } from './store.js';

/** Amplitudes cross to and from the devices this many at a time, which bounds the copies on the way. */
const CHUNK = 2 ** 19;
/** Leaves a float room for the growth of amplitudes between two normalisations. */
export const LARGEST_PART = 1e10;

/** The amplitudes at some indices, in any layout. */
export async function readScattered(
  store: Store,
  indices: readonly number[],
): Promise<Float64Array> {
  const { layout } = store;
  const result = new Float64Array(2 * indices.length);
  for (let start = 0; start < indices.length; start += CHUNK) {
    const stored = indices
      .slice(start, start + CHUNK)
      .map((index, offset) => ({ ones: layout.storedOnes(index), at: 2 * (start + offset) }))
      .filter(({ ones }) => and(ones, layout.asleep) === 0);
    const rows = stored.flatMap(({ ones }) => {
      const address = layout.addressOf(ones);
      return [layout.shardOf(address), layout.localPartOf(address), 1];
    });
    const values = await store.native.read(new Float64Array(rows)).catch(rethrowNative);
    stored.forEach(({ ones, at }, row) => {
      const turns = layout.phases.at(ones);
      const [re, im] = [layout.scale * cosine(turns), layout.scale * sine(turns)];
      // Adding 0 turns -0 into 0.
      result[at] = values[2 * row] * re - values[2 * row + 1] * im + 0;
      result[at + 1] = values[2 * row] * im + values[2 * row + 1] * re + 0;
    });
  }
  return result;
}

/** Fills `into` with the amplitudes from `start` on. The store must be in index order. */
export async function readInOrder(store: Store, start: number, into: Amplitudes): Promise<void> {
  for (const { shard, offset, count, index } of chunks(store, start, into.length / 2)) {
    const values = await store.native
      .read(Float64Array.of(shard, offset, count))
      .catch(rethrowNative);
    into.set(values, 2 * (index - start));
  }
}

/** Replaces the state by these amplitudes, which need not be normalised. */
export async function writeAll(store: Store, values: ArrayLike<number>): Promise<void> {
  store.reset();
  let squares = 0;
  for (const { shard, offset, count, index } of chunks(store, 0, values.length / 2)) {
    const chunk = store.newAmplitudes(count);
    for (let at = 0; at < chunk.length; at++) {
      chunk[at] = checkPart(values[2 * index + at], 2 * index + at);
      squares += chunk[at] * chunk[at];
    }
    store.expect(chunk);
    store.native.write(shard, offset, chunk);
    await store.synchronize();
  }
  store.layout.asleep -= store.layout.qubitWires;
  store.layout.norm = Math.sqrt(squares);
}

function checkPart(value: unknown, position: number): number {
  if (typeof value === 'number' && Math.abs(value) <= LARGEST_PART) return value;
  const found = typeof value === 'number' ? value : `of type ${typeof value}`;
  throw new ArgumentError(
    `element ${position} of the amplitudes is ${found}. ` +
      `Give re, im, re, im, ... as finite numbers no larger than ${LARGEST_PART.toExponential()}.`,
  );
}

function* chunks({ layout }: Store, start: number, length: number) {
  const shardSize = 2 ** (layout.qubits - layout.globalBits);
  for (let index = start; index < start + length;) {
    const offset = index % shardSize;
    const count = Math.min(CHUNK, shardSize - offset, start + length - index);
    yield { shard: Math.floor(index / shardSize), offset, count, index };
    index += count;
  }
}
