// Follows every branch of a dynamic circuit, with a whole state for each.

import { evolve, step, zeroState, type Step } from './reference.js';

export type DynamicStep =
  | Step
  | { readonly measure: number; readonly bit: number }
  | { readonly reset: number }
  | {
      readonly bit: number;
      readonly ifOne: readonly DynamicStep[];
      readonly ifZero: readonly DynamicStep[];
    };

export interface ReferenceBranch {
  readonly probability: number;
  readonly bits: readonly number[];
  /** Normalised. */
  readonly state: Float64Array;
}

/** What rounding leaves of an impossible outcome is smaller than this. */
const IMPOSSIBLE = 1e-24;

export function allBranches(
  qubits: number,
  bits: number,
  steps: readonly DynamicStep[],
): ReferenceBranch[] {
  return follow(
    { probability: 1, bits: Array<number>(bits).fill(0), state: zeroState(qubits) },
    steps,
  );
}

export function keyOfBranch({ bits }: ReferenceBranch): string {
  return bits.toReversed().join('');
}

export function distributionOf(branches: readonly ReferenceBranch[]): Record<string, number> {
  const distribution: Record<string, number> = {};
  for (const branch of branches) {
    const key = keyOfBranch(branch);
    distribution[key] = (distribution[key] ?? 0) + branch.probability;
  }
  return distribution;
}

function follow(start: ReferenceBranch, steps: readonly DynamicStep[]): ReferenceBranch[] {
  return steps.reduce(
    (branches, next) => branches.flatMap((branch) => after(branch, next)),
    [start],
  );
}

function after(branch: ReferenceBranch, next: DynamicStep): ReferenceBranch[] {
  if ('gate' in next) return [{ ...branch, state: evolve(branch.state, [next]) }];
  if ('ifOne' in next) return follow(branch, branch.bits[next.bit] ? next.ifOne : next.ifZero);
  const qubit = 'reset' in next ? next.reset : next.measure;
  return [0, 1].flatMap((value) => {
    const kept = branch.state.map((part, at) => (((at >> (qubit + 1)) & 1) === value ? part : 0));
    const share = kept.reduce((sum, part) => sum + part * part, 0);
    if (share < IMPOSSIBLE) return [];
    const probability = branch.probability * share;
    const state = kept.map((part) => part / Math.sqrt(share));
    if ('measure' in next) return [{ probability, bits: branch.bits.with(next.bit, value), state }];
    return [
      { probability, bits: branch.bits, state: evolve(state, value ? [step('x', [qubit])] : []) },
    ];
  });
}
