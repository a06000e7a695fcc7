// The planner's entry points. Each yields steps as it goes, so that the devices can start on the
// first while the rest are planned, and moves the layout on to where those steps leave the state.

import type { Gate } from '../circuit/gate.js';
import { and, bit, firstBits, members, range, without, type Mask } from './bits.js';
import { cancelControlledNots } from './cancel.js';
import { fusePairs } from './fuse.js';
import type { Layout } from './layout.js';
import { lower } from './lower.js';
import { withMarks } from './marks.js';
import { Kind, flush, settle, type Operation } from './operation.js';
import { planPasses } from './passes.js';
import type { Schedules } from './schedules.js';
import { planStages } from './stages.js';
import type { Step, SwapStep } from './steps.js';
import type { Target } from './target.js';

/** Gates are planned this many at a time, which bounds the planner's memory. */
const BATCH_GATES = 16384;

export interface PlanOptions {
  /** Where to look for the schedule first, and to keep it. */
  readonly schedules?: Schedules;
  /** Leave no phase waiting. That costs a little in the last pass, where it would later cost a pass. */
  readonly flushPhases?: boolean;
  /** Put marks among the steps, for showing progress. */
  readonly hasMarks?: boolean;
}

export function* planGates(
  gates: readonly Gate[],
  layout: Layout,
  target: Target,
  { schedules, flushPhases, hasMarks }: PlanOptions = {},
): Generator<Step> {
  for (let start = 0; start < gates.length; start += BATCH_GATES) {
    const end = Math.min(start + BATCH_GATES, gates.length);
    const lowered = lower(gates.slice(start, end), layout);
    const fused = fusePairs(cancelControlledNots(lowered, layout.wires), layout.wires);
    if (flushPhases && end === gates.length) {
      fused.push(flush(layout.qubitWires, layout.qubitWires));
    }
    const plan = (): Generator<Step> => planOperations(fused, layout, target);
    const steps = schedules?.stepsFor(fused, layout, plan) ?? plan();
    yield* hasMarks
      ? withMarks(steps, fused, layout, [start / gates.length, end / gates.length])
      : steps;
  }
}

export function* planOperations(
  operations: Operation[],
  layout: Layout,
  target: Target,
): Generator<Step> {
  const stages = planStages(operations, layout, target);
  for (const [index, stage] of stages.entries()) {
    yield* planExchange(stage.local, layout);
    let run: Operation[] = [];
    for (const op of stage.operations) {
      if (op.kind !== Kind.Wide) {
        run.push(op);
        continue;
      }
      yield* planPasses([...run, flush(op.moves, layout.qubitWires)], undefined, layout, target);
      yield* planWide(op, layout);
      run = [];
    }
    yield* planPasses(run, stages.at(index + 1), layout, target);
  }
}

/** Puts the state in index order, with nothing waiting, flipped or asleep but the padding. */
export function* planIndexOrder(layout: Layout, target: Target): Generator<Step> {
  if (!layout.phases.isEmpty || layout.scale !== 1) {
    yield* planPasses([settle(layout.qubitWires)], undefined, layout, target);
  }
  yield* planWake(layout.qubitWires, layout);
  if (layout.flipped !== 0) yield swapStep([], layout.addressOf(layout.flipped), layout);

  const destinations = range(layout.wires);
  for (let qubit = 0; qubit < layout.wires; qubit++) {
    const wire = qubit < layout.qubits ? layout.wireOf[qubit] : qubit;
    destinations[layout.positionOf[wire]] = layout.homeOf(qubit);
  }
  for (const pairs of asTwoSwaps(destinations)) {
    if (pairs.length === 0) continue;
    yield swapStep(pairs, 0, layout);
    for (const [a, b] of pairs) {
      layout.swapPositions(layout.positionOf.indexOf(a), layout.positionOf.indexOf(b));
    }
  }
  layout.flipped = 0;
  layout.wireOf = range(layout.qubits);
  layout.positionOf = range(layout.wires).map((wire) => layout.homeOf(wire));
}

/** Any permutation is two sets of disjoint swaps: each of its cycles is two reflections. */
function asTwoSwaps(destinations: readonly number[]): [number, number][][] {
  const swaps: [number, number][][] = [[], []];
  const seen = new Set<number>();
  for (let start = 0; start < destinations.length; start++) {
    const cycle: number[] = [];
    for (let at = start; !seen.has(at); at = destinations[at]) {
      seen.add(at);
      cycle.push(at);
    }
    swaps.forEach((pairs, shift) => {
      cycle.forEach((position, index) => {
        const mirror = (cycle.length + shift - index) % cycle.length;
        if (index < mirror) pairs.push([position, cycle[mirror]]);
      });
    });
  }
  return swaps;
}

/** A swap that leaves out the memory of the sleeping wires that it does not involve. */
function swapStep(pairs: [number, number][], flips: Mask, layout: Layout): SwapStep {
  const involved = pairs.reduce((bits, [a, b]) => bits + bit(a) + bit(b), flips);
  const mask = without(layout.addressOf(layout.asleep), involved);
  return { kind: 'swap', pairs, flips, mask, ones: 0 };
}

/** Makes exactly the wires `local` local. Two sleeping wires trade places with no data moved. */
export function* planExchange(local: Mask, layout: Layout): Generator<Step> {
  const current = layout.localWires;
  const sleepersFirst = (wires: Mask): number[] =>
    members(and(wires, layout.asleep)).concat(members(without(wires, layout.asleep)));
  const outgoing = sleepersFirst(without(current, local));
  const incoming = sleepersFirst(without(local, current));
  const pairs: [number, number][] = [];
  outgoing.forEach((wire, index) => {
    const other = incoming[index];
    if (!layout.isAsleep(wire) || !layout.isAsleep(other)) {
      pairs.push([layout.positionOf[wire], layout.positionOf[other]]);
    }
    layout.swapPositions(wire, other);
  });
  if (pairs.length > 0) yield swapStep(pairs, 0, layout);
}

/** Moves a local wire to the highest local bit. */
export function* planRaise(wire: number, layout: Layout): Generator<Step> {
  const top = layout.localBits - 1;
  yield swapStep([[layout.positionOf[wire], top]], 0, layout);
  layout.swapPositions(wire, layout.positionOf.indexOf(top));
}

/** Writes the zeros of those of `wires` that sleep. */
export function* planWake(wires: Mask, layout: Layout): Generator<Step> {
  for (const wire of members(and(wires, layout.asleep))) {
    const region = {
      free: layout.awakeLocalBits,
      fixed: layout.localPartOf(layout.addressOf(bit(wire))),
    };
    layout.asleep -= bit(wire);
    yield { kind: 'clear', shards: layout.awakeShards(bit(wire), bit(wire)), region };
  }
}

function* planWide(operation: Operation, layout: Layout): Generator<Step> {
  const { moves, reads, ones } = operation;
  if (and(ones, layout.asleep) !== 0) return;
  yield* planWake(moves, layout);
  const sets = {
    free: without(layout.awakeLocalBits, layout.addressOf(moves + reads)),
    fixed: and(layout.addressOf(ones), firstBits(layout.localBits)),
  };
  const positions = operation.targets.map((wire) => layout.positionOf[wire]);
  yield { kind: 'wide', shards: layout.awakeShards(reads, ones), positions, sets, operation };
}
