// Finds the measurements that are not final: those whose qubit a later instruction may act on, or
// whose outcome one may read. That is a property of the circuit, whichever path a shot takes.
//
// It is a liveness analysis: a walk from the end to the start.

import { expressionsOf, isMeasurement, mapBlocks, placeOf, qubitsOf } from '../instruction.js';
import type { AnyMeasurement, Instruction } from '../instruction.js';
import { leavesOf, type Bits, type Variable } from './expression.js';
import { isSingle } from './shot-memory.js';

/** What the rest of a shot may use: qubit k as 3k, bit k as 3k + 1, and variable k as 3k + 2. */
type Live = Set<number>;

/** What is live where `break` and `continue` lead. */
type JumpTargets = Readonly<Record<'break' | 'continue', ReadonlySet<number>>>;

/**
 * The instructions as every method runs them: marked, and with measurements after the gates that
 * they need not precede, so that shots stay together for longer.
 */
export function inRunningOrder(instructions: readonly Instruction[]): readonly Instruction[] {
  const marked = markMidCircuit(instructions);
  return marked === instructions ? marked : putOffMeasurements(marked);
}

/** The same instructions, with `isMidCircuit` and `isRead` on the measurements that are so. */
export function markMidCircuit(instructions: readonly Instruction[]): readonly Instruction[] {
  const first = instructions.findIndex(
    (step) => step.kind === 'if' || step.kind === 'while' || isMeasurement(step),
  );
  if (first < 0) return instructions;
  const rest = instructions.slice(first);
  if (rest.every(isMeasurement)) return instructions;
  for (const analysis = new Liveness(); ;) {
    const marked = analysis.walk(rest);
    if (marked) return instructions.slice(0, first).concat(marked);
  }
}

/** The same instructions, with `replace` applied to each final measurement, or else to each other one. */
export function replaceMeasurements(
  instructions: readonly Instruction[],
  which: 'final' | 'mid-circuit',
  replace: (measurement: AnyMeasurement) => Instruction[],
): Instruction[] {
  const rewrite = (block: readonly Instruction[]): Instruction[] =>
    block.flatMap((step) => {
      if (!isMeasurement(step)) return mapBlocks(step, rewrite);
      return !step.isMidCircuit === (which === 'final') ? replace(unmarked(step)) : unmarked(step);
    });
  return rewrite(markMidCircuit(instructions));
}

/** Values of parameters may yet make a measurement a final one, so marks are not left on an open circuit. */
export function unmarked(measurement: AnyMeasurement): AnyMeasurement {
  return measurement.isMidCircuit
    ? { ...measurement, isMidCircuit: undefined, isRead: undefined }
    : measurement;
}

export function withoutMarks(block: readonly Instruction[]): Instruction[] {
  return block.map((step) =>
    isMeasurement(step) ? unmarked(step) : mapBlocks(step, withoutMarks),
  );
}

function putOffMeasurements(block: readonly Instruction[]): Instruction[] {
  const ordered: Instruction[] = [];
  const held: Instruction[] = [];
  const measured = new Set<number>();
  for (const step of block) {
    if (isMeasurement(step)) {
      held.push(step);
      measured.add(step.qubit);
      continue;
    }
    if (
      held.length > 0 &&
      (!isPlain(step) || qubitsOf(step).some((qubit) => measured.has(qubit)))
    ) {
      for (const measurement of held.splice(0)) ordered.push(measurement);
      measured.clear();
    }
    ordered.push(mapBlocks(step, putOffMeasurements));
  }
  return ordered.concat(held);
}

/** A gate counts the same before and after its parameters are bound, so that both draw alike. */
function isPlain(step: Instruction): boolean {
  if (step.kind !== 'computed-gate') return step.kind === 'gate' || step.kind === 'channel';
  return step.params.flatMap(leavesOf).every(({ kind }) => kind === 'parameter');
}

class Liveness {
  /** What is live at the start of each loop's turn, in the order that a walk meets the loops. */
  private readonly turns: Live[] = [];
  private loops = 0;
  private isSettled = true;

  /** Gives nothing if it learnt more about a loop, and so has to be repeated. */
  walk(instructions: readonly Instruction[]): Instruction[] | undefined {
    [this.loops, this.isSettled] = [0, true];
    const marked = this.block(instructions, new Set(), { break: new Set(), continue: new Set() });
    return this.isSettled ? marked : undefined;
  }

  /** Changes `live` from what is live after the block to what is before it. So does `step`. */
  private block(block: readonly Instruction[], live: Live, jumps: JumpTargets): Instruction[] {
    const marked = block.slice();
    for (let at = block.length - 1; at >= 0; at--) marked[at] = this.step(block[at], live, jumps);
    return marked;
  }

  private step(step: Instruction, live: Live, jumps: JumpTargets): Instruction {
    switch (step.kind) {
      case 'measure':
      case 'measure-variable': {
        const isRead = live.delete(idsOf(placeOf(step))[0]);
        return isRead || live.has(3 * step.qubit) ? { ...step, isMidCircuit: true, isRead } : step;
      }
      case 'assign': {
        const isRead = idsOf(step.target).filter((id) => live.delete(id)).length > 0;
        // A plain copy reads an outcome only if the copy is read.
        if (isRead || !isSingle(step.target) || !isSingle(step.value)) addUses(live, step);
        return step;
      }
      case 'if': {
        const inBody = new Set(live);
        const body = this.block(step.body, inBody, jumps);
        const otherwise = this.block(step.otherwise, live, jumps);
        addAll(live, inBody);
        addUses(live, step);
        return { ...step, body, otherwise };
      }
      case 'while': {
        const [loop, after] = [this.loops++, new Set(live)];
        addAll(live, this.turns[loop] ?? []);
        addUses(live, step);
        const [known, inBody] = [live.size, new Set(live)];
        const body = this.block(step.body, inBody, { break: after, continue: live });
        addAll(live, inBody);
        this.turns[loop] = new Set(live);
        this.isSettled &&= live.size === known;
        return { ...step, body };
      }
      case 'break':
      case 'continue':
      case 'fail':
        live.clear();
        if (step.kind !== 'fail') addAll(live, jumps[step.kind]);
        return step;
      case 'delay':
        return step;
      default:
        addUses(live, step);
        return step;
    }
  }
}

export function idsOf(place: Bits | Variable): number[] {
  if (place.kind === 'variable') return [3 * place.index + 2];
  return Array.from({ length: place.size }, (_, at) => 3 * (place.first + at) + 1);
}

function addAll(live: Live, ids: Iterable<number>): void {
  for (const id of ids) live.add(id);
}

function addUses(live: Live, step: Instruction): void {
  for (const qubit of qubitsOf(step)) live.add(3 * qubit);
  for (const expression of expressionsOf(step)) {
    for (const leaf of leavesOf(expression))
      if (leaf.kind !== 'parameter') addAll(live, idsOf(leaf));
  }
}
