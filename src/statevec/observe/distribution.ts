// Reads a state's probabilities without copying it: over a few qubits, or the largest of them.

import type { Precision } from '../../placement/precision.js';
import { and, bit, count, maskOf, members, permute, range, xor } from '../../plan/bits.js';
import { rethrowNative } from '../../platform/index.js';
import type { ShardedState } from '../sharded-state.js';
import { describeIndices } from './sample.js';

/** The most sums that the devices give at once. */
const MAX_SUMS = 2 ** 24;
/** The most outcomes that `mostLikely` lists. */
export const MAX_LIKELY_OUTCOMES = 2 ** 16;

/** A probability below this share of the largest is what rounding has left of a zero. */
const ROUNDING_NOISE = { f32: 1e-11, f64: 1e-24 };

/** The probability of each value of distinct `qubits`, the first least significant. */
export async function marginals(
  state: ShardedState,
  qubits: readonly number[],
): Promise<Float64Array> {
  const { layout, native } = state;
  const wires = qubits.map((qubit) => layout.wireOf[qubit]);
  const outcomeBitAt = range(layout.wires).map((at) =>
    wires.findIndex((wire) => layout.positionOf[wire] === at),
  );
  const all = layout.addressOf(maskOf(wires));
  const outcomeOf = (address: number): number => permute(and(address, all), outcomeBitAt);
  const chosen = and(all, layout.awakeLocalBits);
  const size = bit(count(chosen));
  // From one sum to the next, a chosen bit is set and those below it are cleared.
  const steps = members(chosen).map((at) => outcomeOf(chosen % bit(at + 1)));
  const weight = layout.scale ** 2;

  const probabilities = new Float64Array(bit(qubits.length));
  const shards = layout.awakeShards();
  const together = MAX_SUMS / size;
  for (let start = 0; start < shards.length; start += together) {
    const batch = shards.slice(start, start + together);
    const sums = await native
      .weigh(layout.awakeLocalBits, 0, new Float64Array(batch), chosen)
      .catch(rethrowNative);
    batch.forEach((shard, row) => {
      let outcome = outcomeOf(xor(shard * bit(layout.localBits), layout.addressOf(layout.flipped)));
      for (let at = 0; at < size; outcome ^= steps[31 - Math.clz32(++at & -at)]) {
        probabilities[outcome] += weight * sums[row * size + at];
      }
    });
  }
  return probabilities;
}

export interface IndexedOutcome {
  readonly index: number;
  readonly probability: number;
}

/**
 * The `wanted` most likely outcomes, likeliest first; fewer if the rest are impossible.
 *
 * Each pass lists a random share of the outcomes above a floor, and raises the floor to the last of the
 * best so far. About `wanted` / share remain above that, so the next share can be many times larger.
 */
export async function mostLikely(state: ShardedState, wanted: number): Promise<IndexedOutcome[]> {
  if (state.layout.norm === 0) return [];
  const GROWTH = 32;
  const listed = GROWTH * (wanted + 8 * Math.sqrt(wanted) + 30);
  const best = new Map<number, number>();
  let outcomes: IndexedOutcome[] = [];
  for (let pass = 0, share = listed / bit(state.layout.awakeBits); ; pass++, share *= GROWTH) {
    const floor = outcomes.length < wanted ? 0 : outcomes[wanted - 1].probability;
    const rows = await state.native
      .listLikely({
        ...describeIndices(state.layout),
        key: Float64Array.of(pass),
        horizon: listed,
        floor,
        share,
      })
      .catch(rethrowNative);
    best.clear();
    for (const { index, probability } of outcomes) best.set(index, probability);
    for (let at = 0; at < rows.length; at += 2) best.set(rows[at], rows[at + 1]);
    outcomes = Array.from(best, ([index, probability]) => ({ index, probability }))
      .sort(likeliestFirst)
      .slice(0, wanted);
    if (share < 1) continue;
    const least = ROUNDING_NOISE[state.placement.precision] * outcomes[0].probability;
    return outcomes
      .filter(({ probability }) => probability > least)
      .map(({ index, probability }) => ({
        index,
        probability: probability * state.layout.norm ** 2,
      }));
  }
}

/** The same for amplitudes on the host. */
export function likeliestAmong(
  amplitudes: Float64Array,
  wanted: number,
  precision: Precision,
): IndexedOutcome[] {
  let [outcomes, floor]: [IndexedOutcome[], number] = [[], 0];
  for (let index = 0; 2 * index < amplitudes.length; index++) {
    const probability = amplitudes[2 * index] ** 2 + amplitudes[2 * index + 1] ** 2;
    if (probability <= floor || outcomes.push({ index, probability }) < 2 * wanted + 32) continue;
    outcomes = outcomes.sort(likeliestFirst).slice(0, wanted);
    floor = outcomes[wanted - 1].probability;
  }
  const least = ROUNDING_NOISE[precision] * outcomes.sort(likeliestFirst)[0].probability;
  return outcomes.slice(0, wanted).filter(({ probability }) => probability > least);
}

function likeliestFirst(a: IndexedOutcome, b: IndexedOutcome): number {
  return b.probability - a.probability || a.index - b.index;
}
