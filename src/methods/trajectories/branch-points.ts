// What a branch point, such as a measurement, does to the state. The walk over histories knows only
// that one has numbered outcomes, so a new kind needs a case here and nothing there.

import type { KrausOperator } from '../../circuit/gates.js';
import type { ChannelInstruction } from '../../circuit/instruction.js';
import { identity, type Matrix } from '../../circuit/matrix.js';
import type { Jumps } from '../../circuit/noise/channel.js';
import { ArgumentError } from '../../errors.js';
import { permute } from '../../plan/bits.js';
import { collapse, qubitProbabilities } from '../../statevec/observe/measure.js';
import { expectPaulis } from '../../statevec/observe/paulis.js';
import { lostNorm } from '../../statevec/observe/sample.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import { needsOneState, type Outputs } from '../request.js';
import { splitShots, type HistoryKey } from '../shots/random.js';

/** A channel at which some shots may leave the others. */
export interface NoiseBranchPoint {
  readonly kind: 'noise';
  readonly qubit: number;
  readonly noise: ChannelInstruction;
  /** How many shots came up, at the channel's `chance`. The rest have the outcome 0. */
  readonly unusual: number;
  /** For a mixture, those shots by outcome. */
  readonly picked?: ReadonlyMap<number, number>;
}

/** A point at which chance decides how a shot goes on. */
export type BranchPoint =
  | { readonly kind: 'measure' | 'reset'; readonly qubit: number }
  | { readonly kind: 'readout'; readonly qubit: number; readonly probability: number }
  | NoiseBranchPoint;

/** A branch point with several possible outcomes, or a channel that could have been one. */
export type BranchCause = Pick<BranchPoint, 'kind' | 'qubit'>;

/** Throws if an output needs one final state, which shots that may branch do not have. */
export function refuseBranching(outputs: Outputs, { kind, qubit }: BranchCause): void {
  const name = needsOneState(outputs);
  if (name === undefined) return;
  const cause = {
    measure: 'a mid-circuit measurement of',
    reset: 'a reset of',
    readout: 'a readout error of',
    noise: 'the noise on',
  }[kind];
  const other =
    kind === 'noise' || kind === 'readout'
      ? 'leave out the noise'
      : "follow one history with StateVector's apply";
  const [subject, remedy] =
    name === 'save'
      ? ['a save', "Follow one history with StateVector's apply, and save that"]
      : [name, `Ask for shots or an expectation value instead, or ${other}`];
  throw new ArgumentError(
    `${subject} ${name.endsWith('s') ? 'need' : 'needs'} one final state, ` +
      `but the shots branch at ${cause} qubit ${qubit}.\n  ${remedy}.`,
  );
}

/** One outcome of a point, and the shots that had it. */
export interface Branch {
  readonly outcome: number;
  /** 0 if it is impossible. Where it shortens the state, the length squared that it leaves. */
  readonly weight: number;
  readonly shots: number;
}

/** The shots that have come to a branch point together. */
interface ShotGroup {
  readonly shots: number;
  readonly key: HistoryKey;
}

/** A smaller share of the probability is taken for rounding noise, and is never drawn. */
const NEGLIGIBLE_SHARE = { f32: 1e-9, f64: 1e-20 };
/** The same for a jump, whose weight is a difference of sums and so has a larger error. */
const NEGLIGIBLE_JUMP = { f32: 1e-6, f64: 1e-13 };

/** Shares the shots out among a branch point's outcomes. A branch may get none. */
export async function branchesOf(
  state: ShardedState,
  stored: StoredQubits,
  point: BranchPoint,
  { shots, key }: ShotGroup,
): Promise<Branch[]> {
  if (point.kind === 'noise') {
    const { channel, qubits: targets } = point.noise;
    if (channel.kind === 'jumps') {
      const qubits = targets.map((qubit) => stored.positionOf(qubit)!);
      const weights = await weighJumps(state, channel, qubits);
      return splitAtJumps(weights, channel.chance, point.unusual, { shots, key });
    }
    const shares = [[0, shots - point.unusual], ...point.picked!];
    return shares.map(([outcome, shots]) => ({ outcome, weight: 1, shots }));
  }
  const weights =
    point.kind === 'readout'
      ? [1 - point.probability, point.probability]
      : await weighValues(state, stored.positionOf(point.qubit));
  const shares = splitShots(shots, weights, key);
  return weights.map((weight, outcome) => ({ outcome, weight, shots: shares[outcome] }));
}

/**
 * Collapses the state after a measurement. Dividing by the outcome's own weight also undoes any
 * drift of the norm. What noise does comes with the next gates.
 */
export async function applyOutcome(
  state: ShardedState,
  stored: StoredQubits,
  point: BranchPoint,
  { outcome, weight }: Branch,
): Promise<void> {
  if (point.kind !== 'measure' && point.kind !== 'reset') return;
  const qubit = stored.positionOf(point.qubit);
  if (qubit !== undefined) await collapse(state, qubit, outcome === 0 ? 0 : 1, weight);
}

/** Scales the state back to the length 1. */
export async function restoreLength(state: ShardedState): Promise<void> {
  const [weight] = await expectPaulis(state, [{ flips: 0, signs: 0 }]);
  if (!(weight > 0 && weight < Infinity)) throw lostNorm();
  await state.apply([krausOperator(identity(2), [0], weight)]);
}

/** The weights of 0 and 1, for a qubit of the state or for one that is not stored. */
async function weighValues(state: ShardedState, qubit: number | undefined): Promise<number[]> {
  if (qubit === undefined) return [1, 0];
  const weights = await qubitProbabilities(state, qubit);
  const least = NEGLIGIBLE_SHARE[state.placement.precision] * (weights[0] + weights[1]);
  return weights.map((weight) => (weight < least ? 0 : weight));
}

/** The length squared that each operator would leave. */
async function weighJumps(
  state: ShardedState,
  channel: Jumps,
  qubits: number[],
): Promise<number[]> {
  const values = await expectPaulis(
    state,
    channel.strings.map(({ flips, signs }) => ({
      flips: permute(flips, qubits),
      signs: permute(signs, qubits),
    })),
  );
  const weights = channel.effects.map((effect) => {
    const weight = effect.reduce((sum, factor, at) => sum + factor * values[at], 0);
    // The first string is the identity.
    return weight < NEGLIGIBLE_JUMP[state.placement.precision] * effect[0] * values[0] ? 0 : weight;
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
  { shots, key }: ShotGroup,
): Branch[] {
  const total = weights.reduce((sum, weight) => sum + weight);
  const staying = Math.max(0, weights[0] - (1 - chance) * total);
  const shares = splitShots(candidates, weights.with(0, staying), key);
  shares[0] += shots - candidates;
  return weights.map((weight, outcome) => ({ outcome, weight, shots: shares[outcome] }));
}

/** Scaled for a state that it would leave with the length squared `weight`. */
export function krausOperator(
  matrix: Matrix,
  targets: readonly number[],
  weight = 1,
): KrausOperator {
  return {
    kind: 'kraus',
    targets,
    matrix: weight === 1 ? matrix : matrix.map((part) => part / Math.sqrt(weight)),
  };
}
