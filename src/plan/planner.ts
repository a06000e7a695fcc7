// The planner, which takes gates through four phases: lower, simplify, schedule and bind. No phase
// changes its input, and only this class replaces a state's layout.

import type { Gate, KrausOperator } from '../circuit/gates.js';
import type { Network } from '../sharding.js';
import { Binder } from './bind/bind.js';
import { bit, count, has } from './bits.js';
import { planCollapse } from './collapse.js';
import { planIndexOrder } from './exchange/moves.js';
import type { Layout } from './layout.js';
import { cancelControlledNots } from './lower/cancel.js';
import { deferLocals } from './lower/defer-locals.js';
import { fusePairs } from './lower/fuse.js';
import { lower } from './lower/lower.js';
import { costOf, flush, settle, superoperator, type Operation } from './operation.js';
import type { ScheduleCache } from './schedule/cache.js';
import { planPasses } from './schedule/passes.js';
import { schedule } from './schedule/schedule.js';
import type {
  ClearStep,
  PassStep,
  Scheduling,
  Step,
  SwapStep,
  WideStep,
} from './schedule/steps.js';
import type { Pass, Stage } from './stage.js';
import { SUPEROPERATOR_BITS, realTarget, type Target } from './target.js';

/** Gates are planned this many at a time, which bounds the planner's memory. */
const BATCH_GATES = 16384;
/** Each collapse leaves smaller amplitudes. They are scaled back long before a float underflows. */
const MAX_SCALE = 2 ** 24;

export interface PlanOptions {
  /** Where to look for the schedule first, and to keep it. */
  readonly schedules?: ScheduleCache;
  /** Leave no phase waiting. That costs a little in the last pass, where it would later cost a pass. */
  readonly flushPhases?: boolean;
}

/** A real 16x16 matrix, row by row, on four of a state's qubits, the first least significant. */
export interface Superoperator {
  readonly targets: readonly number[];
  readonly matrix: Float64Array;
}

/** Once all the stages of a plan have been taken, `layout` says where they leave the state. */
export class Planner {
  constructor(
    private current: Layout,
    readonly target: Target,
    readonly network: Network,
  ) {}

  get layout(): Layout {
    return this.current;
  }

  /** Goes on from amplitudes that were written or restored, and not planned. */
  restart(layout: Layout): void {
    this.current = layout;
  }

  *gates(gates: readonly (Gate | KrausOperator)[], options: PlanOptions = {}): Generator<Stage> {
    const { target } = this;
    for (let start = 0; start < gates.length; start += BATCH_GATES) {
      const end = Math.min(start + BATCH_GATES, gates.length);
      const { operations: lowered, layout } = lower(gates.slice(start, end), this.current);
      this.current = layout;
      const { wires } = layout;
      const fused = fusePairs(cancelControlledNots(lowered, wires), wires, target.costs);
      const operations = deferLocals(fused, wires);
      if (options.flushPhases && end === gates.length) {
        operations.push(flush(layout.qubitWires, layout.qubitWires));
      }
      const steps =
        options.schedules?.schedule(operations, layout, target) ??
        schedule(operations, layout, target);
      yield* this.bind(steps, operations, [start / gates.length, end / gates.length]);
    }
  }

  operations(operations: Operation[]): Generator<Stage> {
    return this.bind(schedule(operations, this.current, this.target));
  }

  /** For a state whose amplitudes are all real, and have no phase or scale waiting. */
  *superoperators(all: readonly Superoperator[], schedules: ScheduleCache): Generator<Stage> {
    const [layout, target] = [this.current, realTarget(this.target)];
    const operations = all.map(({ targets, matrix }) => {
      const wires = targets.map((qubit) => layout.wireOf[qubit]);
      const flips = wires.reduce((bits, wire, at) => bits | (+has(layout.flipped, wire) << at), 0);
      const both = flips * (1 + bit(SUPEROPERATOR_BITS));
      return superoperator(wires, flips === 0 ? matrix : matrix.map((_, at) => matrix[at ^ both]));
    });
    yield* this.bind(schedules.schedule(operations, layout, target), operations, [0, 1], true);
  }

  /** For one of the plans in exchange/moves.ts. */
  move(plan: (layout: Layout) => Scheduling): Generator<Stage> {
    return this.bind(plan(this.current));
  }

  /** Puts the state in index order, with no phase or scale waiting. */
  *indexOrder(): Generator<Stage> {
    yield* this.settle();
    yield* this.move(planIndexOrder);
  }

  /** Keeps the part of the state in which `qubit` has `value`, whose share was `probability`. */
  *collapse(qubit: number, value: 0 | 1, probability: number): Generator<Stage> {
    yield* this.bind(planCollapse(this.current, qubit, value, probability));
    if (this.current.scale > MAX_SCALE) yield* this.settle();
  }

  /** Applies the phases and the scale that are waiting. */
  *settle(): Generator<Stage> {
    const layout = this.current;
    if (layout.phases.isEmpty && layout.scale === 1) return;
    yield* this.bind(
      planPasses(
        { movable: layout.localWires, operations: [settle(layout.qubitWires)] },
        undefined,
        layout,
        this.target,
      ),
    );
  }

  /** Binds the steps of `all` operations, which take the progress `from` one share `to` another. */
  private *bind(
    steps: Scheduling,
    all: readonly Operation[] = [],
    [from, to] = [0, 0],
    isReal = false,
  ): Generator<Stage> {
    const { registerBits } = isReal ? realTarget(this.target) : this.target;
    const { qubits } = this.current;
    let binder: Binder | undefined;
    let [left, done] = [this.totalCost(all), 0];
    /** Work on a state that partly sleeps counts for less. What is left is taken to be on all of it. */
    const progressAfter = (own: number, written: number): number => {
      left = Math.max(left - own, 0);
      done += own * Math.min(written / bit(qubits), 1);
      return from + ((to - from) * done) / (done + left || 1);
    };
    const bindStep = (step: Exclude<Step, SwapStep>): Pass | undefined => {
      binder ??= new Binder(this.current, all, registerBits, isReal);
      if (step.kind === 'wait') return void binder.bindWaiting(step.operations);
      const { read, written, operations } = workOf(step);
      const own = this.totalCost(operations);
      const rounds = step.kind === 'pass' ? step.rounds.length : 0;
      const work = own + rounds * this.target.costs.round;
      const counts = { read, written, work, progress: progressAfter(own, written) };
      if (step.kind !== 'pass') return { ...step, ...counts };
      const program = binder.bindPass(step);
      return (
        program && { kind: 'pass', shards: step.shards, outer: step.outer, program, ...counts }
      );
    };
    let next = steps.next();
    function* passes(skipsSwap: boolean): Generator<Pass> {
      if (skipsSwap) next = steps.next();
      for (; !next.done && next.value.kind !== 'swap'; next = steps.next()) {
        const pass = bindStep(next.value);
        if (pass) yield pass;
      }
    }
    while (!next.done) {
      const swap = next.value.kind === 'swap' ? next.value : undefined;
      yield { swap, passes: passes(swap !== undefined) };
    }
    this.current = binder
      ? next.value.with({ phases: binder.phases, scale: binder.scale })
      : next.value;
  }

  private totalCost(operations: readonly Operation[]): number {
    return operations.reduce((sum, op) => sum + costOf(op, this.target.costs), 0);
  }
}

function workOf(step: PassStep | WideStep | ClearStep) {
  const amplitudes = (bits: number) => step.shards.length * bit(bits);
  if (step.kind === 'clear')
    return { read: 0, written: amplitudes(count(step.region.free)), operations: [] };
  if (step.kind === 'wide') {
    const written = amplitudes(count(step.sets.free) + step.positions.length);
    return { read: written, written, operations: [step.operation] };
  }
  const written = amplitudes(count(step.outer) + step.store.length);
  const operations = step.rounds.flatMap(({ folded, operations }) => folded.concat(operations));
  return { read: written / bit(count(step.absent)), written, operations };
}
