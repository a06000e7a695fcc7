// Finds the measurements that are not final: those whose qubit a later instruction may act on, or
// whose outcome one may read. That is a property of the circuit, whichever path a shot takes.
//
// It is a liveness analysis: a walk from the end to the start, with sets as the bits of bigints.

import { expressionsOf, qubitsOf, type Instruction } from '../instruction.js';
import { leavesOf, type Bits, type Variable } from './expression.js';
import { isSingle } from './shot-memory.js';

/** What the rest of a shot may use. */
interface Live {
  readonly qubits: bigint;
  readonly bits: bigint;
  readonly variables: bigint;
}

/** Where `break` and `continue` lead. */
type JumpTargets = Readonly<Record<'break' | 'continue', Live>>;

const NOTHING: Live = { qubits: 0n, bits: 0n, variables: 0n };

/** The same instructions, with `isMidCircuit` on each measurement that is not final. */
export function markMidCircuit(instructions: readonly Instruction[]): readonly Instruction[] {
  const mayMeasure = (step: Instruction) => 'body' in step || step.kind.startsWith('measure');
  const first = instructions.findIndex(mayMeasure);
  if (first < 0) return instructions;
  const analysis = new Liveness();
  for (;;) {
    const marked = analysis.walk(instructions.slice(first));
    if (marked) return instructions.slice(0, first).concat(marked);
  }
}

class Liveness {
  /** What is live at the start of each loop's turn, in the order that a walk meets the loops. */
  private readonly turns: Live[] = [];
  private loops = 0;
  private isSettled = true;

  /** Gives nothing if it learnt more about a loop, and so has to be repeated. */
  walk(instructions: readonly Instruction[]): Instruction[] | undefined {
    [this.loops, this.isSettled] = [0, true];
    const [marked] = this.block(instructions, NOTHING, { break: NOTHING, continue: NOTHING });
    return this.isSettled ? marked : undefined;
  }

  private block(
    block: readonly Instruction[],
    after: Live,
    jumps: JumpTargets,
  ): [Instruction[], Live] {
    const marked = block.slice();
    let live = after;
    for (let at = block.length - 1; at >= 0; at--) {
      [marked[at], live] = this.step(block[at], live, jumps);
    }
    return [marked, live];
  }

  /** The instruction as marked, and what is live before it. */
  private step(step: Instruction, after: Live, jumps: JumpTargets): [Instruction, Live] {
    switch (step.kind) {
      case 'measure':
      case 'measure-variable': {
        const place: Bits | Variable =
          step.kind === 'measure'
            ? { kind: 'bits', first: step.bit, size: 1 }
            : { kind: 'variable', index: step.variable };
        const isMidCircuit = has(after, place) || (after.qubits >> BigInt(step.qubit)) % 2n === 1n;
        return [isMidCircuit ? { ...step, isMidCircuit } : step, without(after, place)];
      }
      case 'assign': {
        // A plain copy reads an outcome only if the copy is read.
        const isIdle = isSingle(step.target) && isSingle(step.value) && !has(after, step.target);
        return [step, isIdle ? after : withUses(without(after, step.target), step)];
      }
      case 'if': {
        const [body, inBody] = this.block(step.body, after, jumps);
        const [otherwise, inOtherwise] = this.block(step.otherwise, after, jumps);
        return [{ ...step, body, otherwise }, withUses(union(inBody, inOtherwise), step)];
      }
      case 'while': {
        const loop = this.loops++;
        const known = withUses(union(this.turns[loop] ?? NOTHING, after), step);
        const [body, inBody] = this.block(step.body, known, { break: after, continue: known });
        const turn = (this.turns[loop] = union(known, inBody));
        this.isSettled &&=
          turn.qubits === known.qubits &&
          turn.bits === known.bits &&
          turn.variables === known.variables;
        return [{ ...step, body }, turn];
      }
      case 'break':
      case 'continue':
        return [step, jumps[step.kind]];
      case 'fail':
        return [step, NOTHING];
      case 'delay':
        return [step, after];
      default:
        return [step, withUses(after, step)];
    }
  }
}

function setOf(place: Bits | Variable): Live {
  if (place.kind === 'variable') return { ...NOTHING, variables: 1n << BigInt(place.index) };
  return { ...NOTHING, bits: ((1n << BigInt(place.size)) - 1n) << BigInt(place.first) };
}

function union(a: Live, b: Live): Live {
  return {
    qubits: a.qubits | b.qubits,
    bits: a.bits | b.bits,
    variables: a.variables | b.variables,
  };
}

function has(live: Live, place: Bits | Variable): boolean {
  const { bits, variables } = setOf(place);
  return (live.bits & bits) !== 0n || (live.variables & variables) !== 0n;
}

function without(live: Live, place: Bits | Variable): Live {
  const { bits, variables } = setOf(place);
  return { ...live, bits: live.bits & ~bits, variables: live.variables & ~variables };
}

function withUses(after: Live, step: Instruction): Live {
  const qubits = qubitsOf(step).reduce((set, qubit) => set | (1n << BigInt(qubit)), after.qubits);
  return expressionsOf(step)
    .flatMap(leavesOf)
    .reduce((live, leaf) => (leaf.kind === 'parameter' ? live : union(live, setOf(leaf))), {
      ...after,
      qubits,
    });
}
