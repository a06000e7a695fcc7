// Measurements, which collapse a state.

import { has } from '../../plan/bits.js';
import { halfOf, knownValue } from '../../plan/collapse.js';
import { rethrowNative } from '../../platform/index.js';
import type { ShardedState } from '../sharded-state.js';
import { checkMeasurable, lostNorm, sampleBatches } from './sample.js';

/** The probabilities that measuring `qubit` gives 0 and 1. A sleeping one needs no device. */
export async function qubitProbabilities(
  { native, layout }: ShardedState,
  qubit: number,
): Promise<number[]> {
  checkMeasurable(layout);
  const known = knownValue(layout, qubit);
  if (known !== undefined) return [1 - known, known];
  const [zero, one] = await Promise.all(
    ([0, 1] as const).map(async (value) => {
      const { region, shards } = halfOf(layout, qubit, value);
      const parts = await native.weigh(region.free, region.fixed, new Float64Array(shards), 0);
      return parts.reduce((sum, part) => sum + part, 0) * (layout.scale / layout.norm) ** 2;
    }),
  ).catch(rethrowNative);
  if (!(zero + one > 0 && zero + one < Infinity)) throw lostNorm();
  return [zero, one];
}

/** Keeps the part of the state in which `qubit` has `value`, which has this `probability`. */
export function collapse(
  state: ShardedState,
  qubit: number,
  value: 0 | 1,
  probability: number,
): Promise<void> {
  return state.execute(state.planner.collapse(qubit, value, probability));
}

/** Draws one shot and collapses `qubits` onto it. Resolves to its index, or to 0 for no qubits. */
export async function measureQubits(
  state: ShardedState,
  qubits: readonly number[],
  key: number,
): Promise<number> {
  let index = 0;
  if (qubits.length > 0) for await (const batch of sampleBatches(state, 1, key)) index = batch[0];
  for (const qubit of qubits) {
    const value = has(index, qubit) ? 1 : 0;
    await collapse(state, qubit, value, (await qubitProbabilities(state, qubit))[value]);
  }
  return index;
}
