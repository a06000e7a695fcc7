// Exact gradients of a density matrix's expectation values.
//
// The observable goes backwards through the steps on a second state. At a gate with an angle, its inner
// product with the density matrix that the gate's derivative leaves is the derivative by that angle.
// Channels cannot be undone, so those matrices are found again from copies, by bisection.

import type { Action } from '../../circuit/classical/execution.js';
import type { Gate } from '../../circuit/gates.js';
import { composeTransfers } from '../../circuit/noise/transfer-matrix.js';
import type { ProgressSink } from '../../control/progress.js';
import type { PauliString } from '../../plan/pauli/pauli-passes.js';
import type { ScheduleCache } from '../../plan/schedule/cache.js';
import { Copies, type Copy } from '../../statevec/copies.js';
import { codeOf, writeCodes } from '../../statevec/density-state.js';
import { overlap } from '../../statevec/observe/overlap.js';
import type { ShardedState } from '../../statevec/sharded-state.js';
import { factorsOf } from '../adjoint/generators.js';
import type { Slopes } from '../adjoint/trace.js';
import { evolve } from './evolve.js';
import { adjointStep, gateStep, type Step, type TransferStep } from './steps.js';

/** A gate on stored qubits and the slopes of its angles, or a delay's noise and those of its length. */
export interface Varied {
  readonly action: Action;
  readonly slopes: readonly Slopes[];
}

/** A step with one angle or length that varies. */
interface Probe {
  readonly at: number;
  /** Steps with weights, whose sum is its derivative. */
  readonly terms: readonly (readonly [weight: number, step: Step])[];
  readonly slopes: Slopes;
}

/** A channel has the frequencies 0, 1/2 and 1 in such an angle, so these shifts give its exact derivative. */
const SHIFTS = [1, -1, 3, -3].map((quarters) => ({
  angle: (quarters * Math.PI) / 2,
  weight:
    (Math.sign(quarters) * (Math.abs(quarters) === 1 ? Math.SQRT2 + 1 : 1 - Math.SQRT2)) /
    (4 * Math.SQRT2),
}));

/** The steps of one branch, ready for the gradient of any observable. */
export class ProbedPath {
  private readonly steps: Step[] = [];
  private readonly probes: Probe[] = [];

  constructor(path: readonly Step[], varied: ReadonlyMap<Step, Varied>) {
    for (const step of path) {
      const { action, slopes = [] } = varied.get(step) ?? {};
      if (action?.kind === 'gate') {
        for (const [factor, own] of factorsOf(action, slopes)) {
          if (own.size > 0) this.probe(derivativeOf(factor), own);
          this.steps.push(gateStep(factor)!);
        }
        continue;
      }
      if (action && step.kind === 'transfer')
        this.probe(
          [[1, { ...step, matrix: composeTransfers(action.generator!, step.matrix) }]],
          slopes[0],
        );
      this.steps.push(step);
    }
  }

  private probe(terms: Probe['terms'], slopes: Slopes): void {
    this.probes.push({ at: this.steps.length, terms, slopes });
  }

  /** Yields parts of the derivative by each parameter. Both states are overwritten. */
  async *derivatives(
    [forward, backward]: readonly ShardedState[],
    { strings, weights }: { strings: PauliString[]; weights: number[] },
    { schedules, copyBytes }: { schedules: ScheduleCache; copyBytes?: number },
    report?: ProgressSink,
  ): AsyncGenerator<[name: string, part: number]> {
    const { steps, probes } = this;
    // Scaled, the observable stays within the range of single precision.
    const scale = weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 0);
    if (scale === 0 || probes.length === 0) return;
    await writeCodes(
      backward,
      strings.map(codeOf),
      weights.map((weight) => weight / scale),
    );
    const copies = new Copies(forward, copyBytes);
    const kept: { probe: number; copy: Copy }[] = [];
    try {
      for (
        let probe = probes.length - 1, end = steps.length;
        probe >= 0;
        end = probes[probe--].at + 1
      ) {
        const { at, terms, slopes } = probes[probe];
        await evolve(
          backward,
          steps
            .slice(at + 1, end)
            .reverse()
            .map(adjointStep),
          schedules,
        );
        for (const [weight, step] of terms) {
          while (kept.length > 0 && kept.at(-1)!.probe > probe) kept.pop();
          let reached = kept.at(-1)?.probe ?? -1;
          if (reached < 0) forward.reset();
          else copies.restore(kept.at(-1)!.copy);
          const stepsUpTo = (next: number) =>
            steps.slice(reached < 0 ? 0 : probes[reached].at, probes[next].at);
          for (let hasRoom = true; hasRoom && probe - reached > 1;) {
            const middle = Math.ceil((reached + probe) / 2);
            await evolve(forward, stepsUpTo(middle), schedules);
            const copy = await copies.keep(kept.length);
            if (copy) kept.push({ probe: middle, copy });
            [reached, hasRoom] = [middle, copy !== undefined];
          }
          await evolve(forward, [...stepsUpTo(probe), step], schedules);
          const { re } = await overlap(forward, backward);
          for (const [name, slope] of slopes) yield [name, scale * weight * slope * re];
        }
        report?.(1 - probe / probes.length);
      }
    } finally {
      copies.drop();
    }
  }
}

function derivativeOf(gate: Gate): Probe['terms'] {
  const terms = SHIFTS.map(
    ({ angle, weight }) =>
      [
        weight,
        gateStep({ ...gate, params: gate.params.with(0, gate.params[0] + angle) })!,
      ] as const,
  );
  const [[, first]] = terms;
  if (first.kind !== 'transfer') return terms;
  const entryAt = (at: number) =>
    terms.reduce((sum, [weight, step]) => sum + weight * (step as TransferStep).matrix[at], 0);
  return [[1, { ...first, matrix: first.matrix.map((_, at) => entryAt(at)) }]];
}
