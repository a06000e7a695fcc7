// What a branch point, such as a measurement, does to the state. The walk over histories knows only
// that one has numbered outcomes, so a new kind needs a case here and nothing there.

import type { KrausOperator } from '../../circuit/gates.js';
import type { ChannelInstruction } from '../../circuit/instruction.js';
import { identity, type Matrix } from '../../circuit/matrix.js';
import type { Jumps, Mixture } from '../../circuit/noise/channel.js';
import { ArgumentError } from '../../errors.js';
import { permute } from '../../plan/bits.js';
import { collapse, qubitProbabilities } from '../../statevec/observe/measure.js';
import { expectPaulis } from '../../statevec/observe/paulis.js';
import { lostNorm } from '../../statevec/observe/sample.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import type { StoredQubits } from '../../statevec/stored-qubits.js';
import { NeedsDensityMatrix, needsOneState, needsStateVector, type Outputs } from '../request.js';
import { countLeaving, groupAfter, shareAmong, type ShotGroup } from '../shots/random.js';

/** A channel at which some shots may leave the others. */
export interface NoiseBranchPoint {
  readonly kind: 'noise';
  readonly qubit: number;
  readonly noise: ChannelInstruction;
  /** How many shots came up, at the channel's `chance`. The rest have the outcome 0. */
  readonly unusual: number;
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
  const subject = name === 'save' ? 'a save' : name;
  const problem = `${subject} ${name.endsWith('s') ? 'need' : 'needs'} one final state, but the shots branch at ${cause} qubit ${qubit}.`;
  if (needsStateVector(outputs) === undefined) throw new NeedsDensityMatrix(problem);
  const remedy =
    name === 'save'
      ? "Follow one history with StateVector's apply, and save that"
      : `Ask for shots, probabilities or a density matrix instead, or ${other}`;
  throw new ArgumentError(`${problem}\n  ${remedy}.`);
}

/** One outcome of a point, and the shots that had it. */
export interface Branch {
  readonly outcome: number;
  /** 0 if it is impossible. Where it shortens the state, the length squared that it leaves. */
  readonly weight: number;
  readonly group: ShotGroup;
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
  group: ShotGroup,
): Promise<Branch[]> {
  if (point.kind === 'noise') {
    const { channel, qubits: targets } = point.noise;
    if (channel.kind === 'mixture') return splitAtMixture(channel, point.unusual, group);
    const qubits = targets.map((qubit) => stored.positionOf(qubit)!);
    return splitAtJumps(
      await weighJumps(state, channel, qubits),
      channel.chance,
      point.unusual,
      group,
    );
  }
  const [zero, one] =
    point.kind === 'readout'
      ? [1 - point.probability, point.probability]
      : await weighValues(state, stored.positionOf(point.qubit));
  const ones = countLeaving(group, point.kind === 'readout' ? one : one / (zero + one));
  return [
    { outcome: 0, weight: zero, group: groupAfter(group, 0, group.shots - ones) },
    { outcome: 1, weight: one, group: groupAfter(group, 1, ones) },
  ];
}

/** The `unusual` shots take the outcomes from 1 on. */
export function splitAtMixture(
  { outcomes, bounds }: Mixture,
  unusual: number,
  group: ShotGroup,
): Branch[] {
  return [[0, group.shots - unusual], ...shareAmong(group, unusual, outcomes - 1, bounds)].map(
    ([outcome, shots]) => ({ outcome, weight: 1, group: groupAfter(group, outcome, shots) }),
  );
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
 * jump with its probability over that chance, or else has the outcome 0 as the other shots do.
 */
function splitAtJumps(
  weights: readonly number[],
  chance: number,
  candidates: number,
  group: ShotGroup,
): Branch[] {
  let total = 0;
  const sums = weights.map((weight) => (total += weight));
  const bounds = [Math.min(weights[0], (1 - chance) * total), ...sums];
  return [
    [0, group.shots - candidates],
    ...shareAmong(group, candidates, weights.length, bounds),
  ].map(([branch, shots]) => {
    const outcome = Math.max(branch - 1, 0);
    return { outcome, weight: weights[outcome], group: groupAfter(group, branch, shots) };
  });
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
