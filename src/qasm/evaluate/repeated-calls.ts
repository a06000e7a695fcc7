// A long program is mostly lines such as `rz(0.25) q[3];` that differ from earlier ones only in their
// numbers. The first of each kind is read by the grammar, and the others are copies of its gate.

import type { Gate } from '../../circuit/gates.js';
import type { Definition } from '../gates/definition.js';
import type { Tokens } from '../syntax/tokens.js';
import type { Context } from './context.js';
import { addGate } from './modifiers.js';

const REAL = String.raw`-?\d+\.\d+(?:e[-+]?\d+)?`;
const QUBIT = String.raw`(?:\w+\[\d+\]|\$\d+)`;
/** The name; then plain reals, or arithmetic on pi, or neither; then the qubits. */
const PLAIN_CALL = new RegExp(
  String.raw`(\w+)(?:\((${REAL})(?:, ?(${REAL})(?:, ?(${REAL}))?)?\)|(\((?:pi\b|[-*/\d]){1,20}\)| ))( ?${QUBIT}(?:, ?${QUBIT}){0,4});`,
  'y',
);
const MAX_KINDS = 2 ** 16;

export class RepeatedCalls {
  private readonly known = new Map<string, { definition: Definition; gate: Gate }>();

  constructor(
    private readonly context: Context,
    private readonly tokens: Tokens,
  ) {}

  /** Takes the next statement outside any block, with `readByGrammar` unless it is such a copy. */
  take(readByGrammar: () => void): void {
    const { context, tokens } = this;
    const { offset } = tokens;
    const match = tokens.match(PLAIN_CALL);
    if (!match) return readByGrammar();
    const [{ length }, name, first, second, third, otherAngles, qubits] = match;
    const params = first === undefined ? undefined : numbersOf(first, second, third);
    const kind = name + (otherAngles ?? `:${params!.length}:`) + qubits;
    const definition = context.gates.find(name);
    const known = this.known.get(kind);
    if (known && known.definition === definition && (!params || params.every(Number.isFinite))) {
      context.budget.offset = offset;
      addGate(context, withAngles(known.gate, params ?? known.gate.params));
      return tokens.jump(length);
    }
    const { instructions } = context.builder;
    const before = instructions.length;
    readByGrammar();
    const gate = instructions[before];
    const isPlain =
      definition?.kind === 'built-in' &&
      definition.parts.length === 1 &&
      !definition.parts[0].angles &&
      tokens.previousEnd === offset + length &&
      instructions.length === before + 1 &&
      gate.kind === 'gate';
    if (isPlain && this.known.size < MAX_KINDS) this.known.set(kind, { definition, gate });
  }
}

/** Unlike `map`, this gives an array of plain doubles. */
function numbersOf(a: string, b: string | undefined, c: string | undefined): number[] {
  return b === undefined ? [+a] : c === undefined ? [+a, +b] : [+a, +b, +c];
}

function withAngles({ name, targets, controls, call }: Gate, params: readonly number[]): Gate {
  return call
    ? { kind: 'gate', name, params, targets, controls, call }
    : { kind: 'gate', name, params, targets, controls };
}
