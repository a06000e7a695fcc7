// Copies amplitudes between a state and the host.

import { ArgumentError } from '../errors.js';
import type { Amplitudes } from '../placement/precision.js';
import { and } from '../plan/bits.js';
import { cosine, sine } from '../plan/turns.js';
import { rethrowNative } from '../platform/index.js';
import type { ShardedState } from './sharded-state.js';

/** Amplitudes cross to and from the devices this many at a time, which bounds the copies on the way. */
const CHUNK = 2 ** 19;
/** Leaves a float room for the growth of amplitudes between two normalisations. */
export const MAX_PART = 1e10;

/** Up to this many amplitudes are read from where they lie, which beats reordering a large state. */
const MAX_SCATTERED = 64;

export function putInIndexOrder(state: ShardedState): Promise<void> {
  return state.execute(state.planner.indexOrder());
}

/** The `count` amplitudes from `start` on, in the state's precision. */
export async function readRange(
  state: ShardedState,
  start: number,
  count: number,
): Promise<Amplitudes> {
  const result = state.newAmplitudes(count);
  if (count <= MAX_SCATTERED && count < 2 ** state.layout.qubits) {
    result.set(
      await readScattered(
        state,
        Array.from({ length: count }, (_, at) => start + at),
      ),
    );
  } else {
    await putInIndexOrder(state);
    await readInOrder(state, start, result);
  }
  return result;
}

/** The amplitudes at some indices, in any layout, as re, im, re, im, ... */
export async function readScattered(
  state: ShardedState,
  indices: readonly number[],
): Promise<Float64Array> {
  const { layout } = state;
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
    const values = await state.native.read(new Float64Array(rows)).catch(rethrowNative);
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

/** Fills `into` with the amplitudes from `start` on. The state must be in index order. */
export async function readInOrder(
  state: ShardedState,
  start: number,
  into: Amplitudes,
): Promise<void> {
  for (const { shard, offset, count, index } of chunks(state, start, into.length / 2)) {
    const values = await state.native
      .read(Float64Array.of(shard, offset, count))
      .catch(rethrowNative);
    into.set(values, 2 * (index - start));
  }
}

/** Replaces the state by these amplitudes, which need not be normalised. */
export async function writeAll(state: ShardedState, values: ArrayLike<number>): Promise<void> {
  state.reset();
  let squares = 0;
  for (const { shard, offset, count, index } of chunks(state, 0, values.length / 2)) {
    const chunk = state.newAmplitudes(count);
    for (let at = 0; at < chunk.length; at++) {
      chunk[at] = checkPart(values[2 * index + at], 2 * index + at);
      squares += chunk[at] * chunk[at];
    }
    state.team.expect(chunk);
    state.native.write(shard, offset, chunk);
    await state.synchronize();
  }
  const { layout } = state;
  state.planner.restart(
    layout.with({ asleep: layout.asleep - layout.qubitWires, norm: Math.sqrt(squares) }),
  );
}

function checkPart(value: unknown, position: number): number {
  if (typeof value === 'number' && Math.abs(value) <= MAX_PART) return value;
  const found = typeof value === 'number' ? value : `of type ${typeof value}`;
  throw new ArgumentError(
    `element ${position} of the amplitudes is ${found}. ` +
      `Give re, im, re, im, ... as finite numbers no larger than ${MAX_PART.toExponential()}.`,
  );
}

function* chunks({ layout }: ShardedState, start: number, length: number) {
  const shardSize = 2 ** (layout.qubits - layout.globalBits);
  for (let index = start; index < start + length;) {
    const offset = index % shardSize;
    const count = Math.min(CHUNK, shardSize - offset, start + length - index);
    yield { shard: Math.floor(index / shardSize), offset, count, index };
    index += count;
  }
}
