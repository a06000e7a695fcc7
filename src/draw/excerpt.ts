// Chooses the part of a circuit that a picture shows, and says what that leaves out.

import type { CircuitData } from '../circuit/circuit-data.js';
import type { Expression } from '../circuit/classical/expression.js';
import { qubitsOf } from '../circuit/instruction.js';
import type { Conditional, Delay, Instruction, Loop } from '../circuit/instruction.js';
import { plural } from '../wording.js';
import { formatAngle, type Labels } from './labels.js';

export type Simple = Exclude<Instruction, Conditional | Loop | Delay>;

/** A circuit with its blocks laid flat. A condition on one instruction alone goes with it. */
export type ExcerptStep =
  | { readonly kind: 'simple'; readonly instruction: Simple; readonly condition?: Expression }
  | { readonly kind: 'open' | 'else' | 'close'; readonly block: Conditional | Loop };

export interface Excerpt {
  /** In rising order. */
  readonly qubits: readonly number[];
  /** How many other qubits are in use. They all come after those shown. */
  readonly otherQubits: number;
  readonly steps: readonly ExcerptStep[];
  /** Whether the circuit goes on after these steps. Blocks may then be left open. */
  readonly isCut: boolean;
  /** Sentences about all that the steps do not show. */
  readonly notes: readonly string[];
}

export interface Bounds {
  readonly maxGates: number;
  readonly maxQubits: number;
}

const NOUNS = ['gate', 'measurement', 'reset', 'classical step', 'channel'] as const;

/** The start of the circuit on its first qubits. Idle qubits are the first to go. */
export function excerptOf(circuit: CircuitData, labels: Labels, bounds: Bounds): Excerpt {
  const candidates = qubitsWorthShowing(circuit, bounds.maxQubits);
  const qubits = candidates.slice(0, bounds.maxQubits);
  const others = candidates.slice(qubits.length);
  const firstOther = others[0] ?? Infinity;
  const [elsewhere, later] = [new Tally(), new Tally()];
  const steps: ExcerptStep[] = [];
  /** The edges of blocks in which nothing has been shown yet. */
  const waiting: ExcerptStep[] = [];
  let [room, depth, phase] = [bounds.maxGates, 0, 0];

  for (const step of flatten(circuit.instructions)) {
    if (step.kind === 'open') depth++;
    if (step.kind === 'close') depth--;
    if (step.kind === 'simple') {
      const { instruction, condition } = step;
      const touched = qubitsOf(instruction);
      if (instruction.kind === 'gate' && touched.length === 0 && depth === 0 && !condition) {
        phase = withinHalfTurn(phase + withinHalfTurn(instruction.params[0]));
        continue;
      }
      if (touched.length > 0 && touched.every((qubit) => qubit >= firstOther)) {
        elsewhere.add(instruction);
        continue;
      }
      if (later.isEmpty) room -= 1 + waiting.filter(({ kind }) => kind === 'open').length;
      if (room < 0) later.add(instruction);
      else for (const shown of [...waiting.splice(0), step]) steps.push(shown);
    } else if (room >= 0) {
      if (step.kind !== 'close') waiting.push(step);
      else if (!forget(waiting, step.block)) steps.push(step);
    }
  }

  const idle = circuit.qubits - candidates.length;
  const notes = [
    Math.abs(phase) > 1e-12 && `Global phase: ${formatAngle(phase)}.`,
    idle > 0 && `Not shown: ${plural(idle, 'idle qubit')}.`,
    others.length > 0 &&
      `Not shown: ${plural(others.length, 'qubit')} from ${labels.qubits.name(firstOther)} on` +
        (elsewhere.isEmpty ? '.' : `, with ${elsewhere.describe()} on no other qubit.`),
    !later.isEmpty &&
      `Not shown: the last ${later.describe()}${others.length > 0 ? ' of the wires drawn' : ''}.`,
  ].filter((note) => note !== false);
  return { qubits, otherQubits: others.length, steps, isCut: !later.isEmpty, notes };
}

/** Drops the waiting edges of a block that has ended. Tells whether none of it was shown. */
function forget(waiting: ExcerptStep[], block: Conditional | Loop): boolean {
  const isLast = (kind: ExcerptStep['kind']) => {
    const last = waiting.at(-1);
    return last?.kind === kind && last.kind !== 'simple' && last.block === block;
  };
  if (isLast('else')) waiting.pop();
  return isLast('open') && waiting.pop() !== undefined;
}

function qubitsWorthShowing(circuit: CircuitData, most: number): number[] {
  const all = Array.from({ length: circuit.qubits }, (_, qubit) => qubit);
  if (all.length <= most) return all;
  const isUsed = new Uint8Array(all.length);
  for (const step of flatten(circuit.instructions)) {
    if (step.kind === 'simple') for (const qubit of qubitsOf(step.instruction)) isUsed[qubit] = 1;
  }
  const used = all.filter((qubit) => isUsed[qubit]);
  return used.length > 0 ? used : [0];
}

/** It keeps its own stack, since blocks may nest more deeply than calls can. */
function* flatten(instructions: readonly Instruction[]): Generator<ExcerptStep> {
  const stack: Iterator<Instruction | ExcerptStep>[] = [instructions.values()];
  while (stack.length > 0) {
    const next = stack[stack.length - 1].next();
    if (next.done) stack.pop();
    else if ('block' in next.value || 'instruction' in next.value) yield next.value;
    else if ('body' in next.value) stack.push(partsOf(next.value));
    else if (next.value.kind !== 'delay') yield { kind: 'simple', instruction: next.value };
  }
}

function* partsOf(block: Conditional | Loop): Generator<Instruction | ExcerptStep> {
  const { kind, body, condition } = block;
  const otherwise = kind === 'if' ? block.otherwise : [];
  if (kind === 'if' && body.length === 1 && otherwise.length === 0 && !('body' in body[0])) {
    if (body[0].kind !== 'delay') yield { kind: 'simple', instruction: body[0], condition };
    return;
  }
  yield { kind: 'open', block };
  // An empty loop still matters, since it may never end.
  yield* kind === 'while' && body.length === 0 ? [{ kind: 'continue' } as const] : body;
  if (otherwise.length > 0) yield { kind: 'else', block };
  yield* otherwise;
  yield { kind: 'close', block };
}

function withinHalfTurn(radians: number): number {
  return Math.abs(radians) <= Math.PI ? radians : Math.atan2(Math.sin(radians), Math.cos(radians));
}

/** Instructions, counted by their kind. */
class Tally {
  private readonly counts = NOUNS.map(() => 0);
  isEmpty = true;

  add(instruction: Simple): void {
    const { kind } = instruction;
    this.counts[
      'targets' in instruction
        ? 0
        : kind === 'reset'
          ? 2
          : 'qubit' in instruction
            ? 1
            : 'qubits' in instruction && kind !== 'snapshot'
              ? 4
              : 3
    ]++;
    this.isEmpty = false;
  }

  /** `12 gates, 2 measurements and 1 reset` */
  describe(): string {
    const parts = this.counts.flatMap((count, at) => (count > 0 ? plural(count, NOUNS[at]) : []));
    return [parts.slice(0, -1).join(', '), parts.at(-1)].filter(Boolean).join(' and ');
  }
}
