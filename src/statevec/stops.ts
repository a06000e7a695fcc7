// What a stop of a circuit, such as a measurement, does to the state. Branching knows only that a
// stop has numbered outcomes, so a new kind of stop needs a case here and nothing there.

import type { Engine } from './engine.js';
import type { StoredQubits } from './stored-qubits.js';

/** A point at which chance decides how a shot goes on. */
export interface ChanceStop {
  readonly kind: 'measure' | 'reset';
  readonly qubit: number;
}

/** A smaller share of the probability is taken for rounding noise, and is never drawn. */
const NEGLIGIBLE_SHARE = { f32: 1e-9, f64: 1e-20 };

/** The weight of each outcome. They add up to 1 but for rounding, and an impossible one is 0. */
export async function weighOutcomes(
  engine: Engine,
  stored: StoredQubits,
  stop: ChanceStop,
): Promise<number[]> {
  const qubit = stored.positionOf(stop.qubit);
  if (qubit === undefined) return [1, 0];
  const weights = await engine.probabilities(qubit);
  const least = NEGLIGIBLE_SHARE[engine.precision] * (weights[0] + weights[1]);
  return weights.map((weight) => (weight < least ? 0 : weight));
}

/** Leaves the state as an outcome does. Dividing by its own weight also undoes any drift of the norm. */
export async function applyOutcome(
  engine: Engine,
  stored: StoredQubits,
  stop: ChanceStop,
  { outcome, weight }: { outcome: number; weight: number },
): Promise<void> {
  const qubit = stored.positionOf(stop.qubit);
  if (qubit !== undefined) await engine.collapse(qubit, outcome === 0 ? 0 : 1, weight);
}
