// Turns the steps of an excerpt into figures: symbols on wires, with no place along them yet.

import type { Expression } from '../circuit/classical/expression.js';
import { factsOf, type Gate } from '../circuit/gates.js';
import type { ComputedGate } from '../circuit/instruction.js';
import type { Excerpt, ExcerptStep, Simple } from './excerpt.js';
import type { Labels } from './labels.js';
import { clipped } from './lettering.js';

const MAX_LABEL_CHARACTERS = 48;

/** From the top: the qubits, one wire for all the others, and one for classical steps. */
export interface Wire {
  readonly kind: 'qubit' | 'others' | 'classical';
  readonly name: string;
}

export type Mark = { readonly wire: number } & (
  | { readonly shape: 'control' | 'open-control' | 'not' | 'swap' | 'elsewhere' }
  /** A measurement's label is where its outcome goes. */
  | {
      readonly shape: 'gate' | 'rotation' | 'measure' | 'reset' | 'statement';
      readonly label: string;
    }
);

/** Marks that belong together, in one column. */
export interface Figure {
  /** From the top down. A line joins them, and is double on its way to a statement. */
  readonly marks: readonly Mark[];
  /** Whether it is a fence across all wires, which nothing passes: a jump or an edge of a block. */
  readonly isFence?: boolean;
  /** 1 if it opens a block, and -1 if it closes one. */
  readonly nesting?: number;
  /** Whether it depends on what shots keep in bits and variables. */
  readonly reads?: boolean;
  /** The bit or variable that it measures into, or `true` for any other change to them. */
  readonly writes?: string | true;
}

export function figuresOf(excerpt: Excerpt, labels: Labels): { wires: Wire[]; figures: Figure[] } {
  const { qubits, otherQubits, steps } = excerpt;
  const wires = qubits.map((qubit): Wire => ({ kind: 'qubit', name: labels.qubits.name(qubit) }));
  if (otherQubits > 0) wires.push({ kind: 'others', name: `+${otherQubits}` });
  const sketcher = new Sketcher(labels, qubits, wires.length);
  const figures = steps.map((step) => sketcher.figureOf(step));
  if (figures.some(({ marks }) => marks.at(-1)!.shape === 'statement')) {
    wires.push({ kind: 'classical', name: '' });
  }
  return { wires, figures };
}

class Sketcher {
  private readonly wireOf: ReadonlyMap<number, number>;

  constructor(
    private readonly labels: Labels,
    qubits: readonly number[],
    private readonly classicalWire: number,
  ) {
    this.wireOf = new Map(qubits.map((qubit, wire) => [qubit, wire]));
  }

  figureOf(step: ExcerptStep): Figure {
    if (step.kind === 'simple') return this.simple(step.instruction, step.condition);
    const { kind, condition } = step.block;
    const [text, nesting] =
      step.kind === 'open'
        ? [`${kind} ${this.condition(condition)}`, 1]
        : step.kind === 'else'
          ? ['else', 0]
          : [`end ${kind}`, -1];
    return { marks: [this.statement(text)], isFence: true, nesting };
  }

  private simple(instruction: Simple, condition?: Expression): Figure {
    const { marks, text, reads, ...effects } = this.parts(instruction);
    const guard = condition && `if ${this.condition(condition)}`;
    const statement = [guard, text].filter(Boolean).join(': ');
    const shown = marks.flatMap((mark) => {
      const wire = this.wireOf.get(mark.wire);
      return wire === undefined ? [] : { ...mark, wire };
    });
    shown.sort((first, second) => first.wire - second.wire);
    if (shown.length < marks.length) shown.push({ wire: this.wireOf.size, shape: 'elsewhere' });
    if (statement) shown.push(this.statement(statement));
    return { ...effects, marks: shown, reads: reads || condition !== undefined };
  }

  /** Its marks, with qubits in place of wires, or else the text of a statement. */
  private parts(instruction: Simple): Figure & { text?: string } {
    const { labels } = this;
    switch (instruction.kind) {
      case 'gate':
      case 'computed-gate': {
        const marks = this.gateMarks(instruction);
        const reads = instruction.kind === 'computed-gate' && readsMemory(instruction.params);
        return { marks, reads, text: marks.length === 0 ? labels.gate(instruction) : undefined };
      }
      case 'measure':
      case 'measure-variable': {
        const label =
          'bit' in instruction ? labels.bits.name(instruction.bit) : `v${instruction.variable}`;
        return { marks: [{ wire: instruction.qubit, shape: 'measure', label }], writes: label };
      }
      case 'reset':
        return { marks: [{ wire: instruction.qubit, shape: 'reset', label: '|0⟩' }] };
      case 'channel':
      case 'computed-channel': {
        const name = ('rule' in instruction && instruction.rule?.channel) || 'noise';
        const { qubits } = instruction;
        const labelAt = (at: number) => (qubits.length > 1 ? `${name}#${at}` : name);
        return { marks: qubits.map((wire, at) => ({ wire, shape: 'reset', label: labelAt(at) })) };
      }
      case 'assign': {
        const text = `${labels.expression(instruction.target)} = ${labels.expression(instruction.value)}`;
        return { marks: [], text, reads: true, writes: true };
      }
      case 'snapshot':
        return { marks: [], text: `snapshot ${instruction.label}`, isFence: true };
      case 'break':
      case 'continue':
        return { marks: [], text: instruction.kind, isFence: true };
      case 'fail':
        return { marks: [], text: `error: ${instruction.problem}`, isFence: true };
    }
  }

  private gateMarks(gate: Gate | ComputedGate): Mark[] {
    const { name, params, targets, controls } = gate;
    const box = (wire: number, text: string): Mark => ({
      wire,
      shape: params.length > 0 ? 'rotation' : 'gate',
      label: clipped(text, MAX_LABEL_CHARACTERS),
    });
    const onTargets = targets.map((wire, at): Mark => {
      if (name === 'swap') return { wire, shape: 'swap' };
      if (name === 'x' && controls.length > 0) return { wire, shape: 'not' };
      if (name === 'z' && controls.length > 0) return { wire, shape: 'control' };
      const isOrdered = targets.length > 1 && !factsOf(name).isSymmetric;
      return box(wire, this.labels.gate(gate, isOrdered ? `#${at}` : ''));
    });
    // A controlled phase has no target, so its label goes on the control that is highest up.
    const labelled =
      targets.length > 0 ? -1 : controls.reduce((top, { qubit }) => Math.min(top, qubit), Infinity);
    const onControls = controls.map(({ qubit: wire, value }): Mark =>
      wire === labelled
        ? box(wire, `${value ? '●' : '○'} ${this.labels.gate(gate)}`)
        : { wire, shape: value ? 'control' : 'open-control' },
    );
    return onTargets.concat(onControls);
  }

  private condition(condition: Expression): string {
    const isAlways = condition.kind === 'constant' && condition.value === 1n;
    return isAlways ? 'true' : this.labels.expression(condition);
  }

  private statement(text: string): Mark {
    const label = clipped(text, MAX_LABEL_CHARACTERS);
    return { wire: this.classicalWire, shape: 'statement', label };
  }
}

function readsMemory(expressions: readonly Expression[]): boolean {
  const seen = new Set(expressions);
  for (const expression of seen) {
    if (expression.kind === 'bits' || expression.kind === 'variable') return true;
    if (expression.kind === 'operation') for (const each of expression.operands) seen.add(each);
  }
  return false;
}
