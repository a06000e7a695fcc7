// What a stop of a circuit, such as a measurement, does to the state. Branching knows only that a
// stop has numbered outcomes, so a new kind of stop needs a case here and nothing there.

import { identity } from '../circuit/matrix.js';
import type { ChannelInstruction } from '../circuit/instruction.js';
import type { Jumps } from '../circuit/noise/channel.js';
import { permute } from '../plan/bits.js';
import type { Engine } from './engine.js';
import { splitShots, type HistoryKey } from './history.js';
import { lostNorm } from './sample.js';
import type { StoredQubits } from './stored-qubits.js';
import { operatorGate } from './trajectory.js';

/** A channel at which some shots may leave the others. */
export interface NoiseStop {
  readonly kind: 'noise';
  readonly qubit: number;
  readonly noise: ChannelInstruction;
  /** How many shots came up, at the channel's `chance`. The rest have the outcome 0. */
  readonly unusual: number;
  /** For a mixture, those shots by outcome. */
  readonly picked?: ReadonlyMap<number, number>;
}

/** A point at which chance decides how a shot goes on. */
export type ChanceStop =
  | { readonly kind: 'measure' | 'reset'; readonly qubit: number }
  | { readonly kind: 'readout'; readonly qubit: number; readonly probability: number }
  | NoiseStop;

/** A stop with several possible outcomes, or a channel that could have been one. */
export type Chance = Pick<ChanceStop, 'kind' | 'qubit'>;

export function describeChance({ kind, qubit }: Chance): string {
  const what = {
    measure: 'a mid-circuit measurement of',
    reset: 'a reset of',
    readout: 'a readout error of',
    noise: 'the noise on',
  }[kind];
  return `${what} qubit ${qubit}`;
}

/** One outcome of a stop, and the shots that had it. */
export interface Branch {
  readonly outcome: number;
  /** 0 if it is impossible. Where it shortens the state, the length squared that it leaves. */
  readonly weight: number;
  readonly shots: number;
}

/** The shots that have come to a stop together. */
interface Group {
  readonly shots: number;
  readonly key: HistoryKey;
}

/** A smaller share of the probability is taken for rounding noise, and is never drawn. */
const NEGLIGIBLE_SHARE = { f32: 1e-9, f64: 1e-20 };
/** The same for a jump, whose weight is a difference of sums and so has a larger error. */
const NEGLIGIBLE_JUMP = { f32: 1e-6, f64: 1e-13 };

/** Shares the shots out among a stop's outcomes. A branch may get none. */
export async function branchesOf(
  engine: Engine,
  stored: StoredQubits,
  stop: ChanceStop,
  { shots, key }: Group,
): Promise<Branch[]> {
  if (stop.kind === 'noise') {
    const { channel, qubits: targets } = stop.noise;
    if (channel.kind === 'jumps') {
      const qubits = targets.map((qubit) => stored.positionOf(qubit)!);
      const weights = await weighJumps(engine, channel, qubits);
      return splitAtJumps(weights, channel.chance, stop.unusual, { shots, key });
    }
    const shares = [[0, shots - stop.unusual], ...stop.picked!];
    return shares.map(([outcome, shots]) => ({ outcome, weight: 1, shots }));
  }
  const weights =
    stop.kind === 'readout'
      ? [1 - stop.probability, stop.probability]
      : await weighValues(engine, stored.positionOf(stop.qubit));
  const shares = splitShots(shots, weights, key);
  return weights.map((weight, outcome) => ({ outcome, weight, shots: shares[outcome] }));
}

/**
 * Collapses the state after a measurement. Dividing by the outcome's own weight also undoes any
 * drift of the norm. What noise does comes with the next gates.
 */
export async function applyOutcome(
  engine: Engine,
  stored: StoredQubits,
  stop: ChanceStop,
  { outcome, weight }: Branch,
): Promise<void> {
  if (stop.kind !== 'measure' && stop.kind !== 'reset') return;
  const qubit = stored.positionOf(stop.qubit);
  if (qubit !== undefined) await engine.collapse(qubit, outcome === 0 ? 0 : 1, weight);
}

/** Scales the state back to the length 1. */
export async function restoreLength(engine: Engine): Promise<void> {
  const [weight] = await engine.expectPaulis([{ flips: 0, signs: 0 }]);
  if (!(weight > 0 && weight < Infinity)) throw lostNorm();
  await engine.apply([operatorGate(identity(2), [0], weight)]);
}

/** The weights of 0 and 1, for a qubit of the state or for one that is not stored. */
async function weighValues(engine: Engine, qubit: number | undefined): Promise<number[]> {
  if (qubit === undefined) return [1, 0];
  const weights = await engine.probabilities(qubit);
  const least = NEGLIGIBLE_SHARE[engine.precision] * (weights[0] + weights[1]);
  return weights.map((weight) => (weight < least ? 0 : weight));
}

/** The length squared that each operator would leave. */
async function weighJumps(engine: Engine, channel: Jumps, qubits: number[]): Promise<number[]> {
  const values = await engine.expectPaulis(
    channel.strings.map(({ flips, signs }) => ({
      flips: permute(flips, qubits),
      signs: permute(signs, qubits),
    })),
  );
  const weights = channel.effects.map((effect) => {
    const weight = effect.reduce((sum, factor, at) => sum + factor * values[at], 0);
    // The first string is the identity.
    return weight < NEGLIGIBLE_JUMP[engine.precision] * effect[0] * values[0] ? 0 : weight;
  });
  if (!weights.some((weight) => weight > 0 && weight < Infinity)) throw lostNorm();
  return weights;
}

/**
 * Thinning: the `candidates` came up at a `chance` that no state's jumps exceed. Each now takes a
 * jump with its probability over that chance, or else stays with the other shots.
 */
function splitAtJumps(
  weights: readonly number[],
  chance: number,
  candidates: number,
  { shots, key }: Group,
): Branch[] {
  const total = weights.reduce((sum, weight) => sum + weight);
  const staying = Math.max(0, weights[0] - (1 - chance) * total);
  const shares = splitShots(candidates, weights.with(0, staying), key);
  shares[0] += shots - candidates;
  return weights.map((weight, outcome) => ({ outcome, weight, shots: shares[outcome] }));
}
